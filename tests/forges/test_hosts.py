import pytest

from bot.errors import InputError
from bot.forges.hosts import configured_hosts, locate


@pytest.mark.parametrize(
    ("url", "kind", "repository", "page", "number"),
    [
        ("https://github.com/a/b.c/pull/7/files?w=1#diff", "github", "a/b.c", "pull request", 7),
        (" HTTPS://www.GitHub.com:443/a/b/pull/7/ \r\n", "github", "a/b", "pull request", 7),
        ("https://gitcode.com/cann/ops-math/pull/12", "gitcode", "cann/ops-math", "pull request", 12),
        ("https://atomgit.com/cann/ops-math/merge_requests/12/diffs", "gitcode", "cann/ops-math", "pull request", 12),
        ("https://gitcode.com/cann/ops-math/issues/3", "gitcode", "cann/ops-math", "issue", 3),
        ("https://gitcode.com/cann/ops-math.git", "gitcode", "cann/ops-math", "repository", 0),
    ],
)
def test_addresses_as_copied(url, kind, repository, page, number):
    address = locate(url)
    assert (address.host.kind, *address[1:]) == (kind, repository, page, number)


@pytest.mark.parametrize(
    ("kind", "setting", "site", "api"),
    [
        ("GITHUB", "https://api.github.com/", "https://github.com", "https://api.github.com"),
        ("GITHUB", "https://git.example.com/api/v3", "https://git.example.com", "https://git.example.com/api/v3"),
        ("GITCODE", "https://api.atomgit.com/api/v5", "https://atomgit.com", "https://api.atomgit.com/api/v5"),
        (
            "GITEA",
            "http://Example.com:3000/git/\r",
            "http://example.com:3000/git",
            "http://example.com:3000/git/api/v1",
        ),
    ],
)
def test_a_forge_is_named_by_its_site_or_its_api(monkeypatch, kind, setting, site, api):
    monkeypatch.setenv(f"OPCRITIC_{kind}_URL", setting)
    monkeypatch.setenv(f"OPCRITIC_{kind}_TOKEN", "s3cret\r\n")
    host = locate(f"{site}/a/b/pulls/1").host
    assert (host.web_url, host.api_url, host.token) == (site, api, "s3cret")
    assert "s3cret" not in repr(host)


def test_a_token_goes_only_to_its_own_host(monkeypatch):
    monkeypatch.setenv("OPCRITIC_GITHUB_URL", "https://git.example.com")
    monkeypatch.setenv("OPCRITIC_GITHUB_TOKEN", "for the enterprise")
    with pytest.raises(InputError, match="OPCRITIC_GITHUB_TOKEN holds a space"):
        configured_hosts()
    monkeypatch.setenv("OPCRITIC_GITHUB_TOKEN", "enterprise")
    monkeypatch.setenv("OPCRITIC_GITCODE_TOKEN", "gitcode")
    assert locate("https://github.com/a/b").host.token == locate("https://atomgit.com/a/b").host.token == ""
    for elsewhere in ("git.example.com.invalid", "git.example.com@other.invalid", "git.example.com:8443"):
        with pytest.raises(InputError, match="not a configured forge"):
            locate(f"https://{elsewhere}/a/b/pull/1")


@pytest.mark.parametrize(
    "url", ["github.com/a/b/pull/1", "https://[", "https://github.com/a/../pull/1", "https://github.com/a/b/pull/x"]
)
def test_bad_addresses(url):
    with pytest.raises(InputError):
        locate(url)


def test_a_gitea_token_needs_a_host(monkeypatch):
    monkeypatch.setenv("OPCRITIC_GITEA_TOKEN", "s3cret")
    with pytest.raises(InputError, match="OPCRITIC_GITEA_URL is not set"):
        configured_hosts()
