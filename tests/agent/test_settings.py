import pickle

import pytest

from bot.agent.settings import configured_model
from bot.errors import InputError


@pytest.fixture
def configure(monkeypatch):
    def with_variables(**variables):
        for name, value in {"OPCRITIC_MODEL": "m", "OPENAI_API_KEY": "sk-hidden", **variables}.items():
            monkeypatch.setenv(name, value)
        return configured_model()

    return with_variables


def test_no_name_means_no_model(configure):
    assert configure(OPCRITIC_MODEL=" ") is None


def test_values_are_taken_as_people_type_them(configure):
    model = configure(
        OPENAI_API_KEY="sk-hidden\r",
        OPENAI_BASE_URL="http://localhost:8080/v1/chat/completions/\r",
        OPCRITIC_MODEL_PROVIDER="Llama.cpp",
        OPCRITIC_MODEL_TOOLS="False\r",
        OPCRITIC_MODEL_MAX_TOKENS="200_000\r",
    )
    assert (model.base_url, model.provider, model.tools) == ("http://localhost:8080/v1", "llamacpp", False)
    assert (model.api_key.get_secret_value(), model.max_tokens) == ("sk-hidden", 200_000)
    assert "hidden" not in repr(model)
    assert pickle.loads(pickle.dumps(model)) == model


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_API_KEY", ""),
        ("OPENAI_API_KEY", "sk-hidden，"),
        ("OPENAI_BASE_URL", "localhost:8000"),
        ("OPENAI_BASE_URL", "http://localhost:port"),
        ("OPCRITIC_MODEL_PROVIDER", "acme"),
        ("OPCRITIC_MODEL_MAX_TOKENS", "lots"),
        ("OPCRITIC_MODEL_TIMEOUT", "nan"),
        ("OPCRITIC_MODEL_INPUT_PRICE", "2"),
        ("OPCRITIC_MODEL_REPLAY_TRANSCRIPTS", "no/such/folder"),
    ],
)
def test_a_broken_value_names_its_variable_and_shows_no_key(configure, name, value):
    with pytest.raises(InputError, match=name) as raised:
        configure(**{name: value})
    assert "hidden" not in str(raised.value)


def test_cached_input_has_its_own_price(configure):
    prices = {"INPUT": "2", "CACHED_INPUT": "0.5", "OUTPUT": "8"}
    model = configure(**{f"OPCRITIC_MODEL_{kind}_PRICE": price for kind, price in prices.items()})
    assert model.cost(3_000_000, 500_000, cached_tokens=2_000_000) == 2 + 1 + 4


def test_a_cap_only_lowers_the_budget(configure):
    model = configure(OPCRITIC_MODEL_MAX_TOKENS="100")
    assert [model.capped(tokens).max_tokens for tokens in (-5, 50, 500)] == [0, 50, 100]
