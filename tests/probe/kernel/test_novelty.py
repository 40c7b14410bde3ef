from types import SimpleNamespace as Fields

from bot.probe.kernel.novelty import rare


def trial(branches):
    outcome = Fields(key=Fields(number=0), data={}, trace=Fields(branches=branches))
    return Fields(probe=Fields(case=Fields(chip=Fields(name="ascend950"))), outcome=outcome)


def test_equally_rare_inputs_keep_their_order_on_every_run():
    trials = [trial([(sharers, index // sharers) for sharers in (1, 3, 5, 6, 10, 15, 30)]) for index in range(30)]

    assert list(rare(trials)) == trials
