"""Says in the report what the model's openings left out for length."""

from collections.abc import Iterator, Sequence

from bot.agent.batches import Batch
from bot.agent.briefing import untold_count
from bot.change.model import Change
from bot.report import Report
from bot.text import Text, listed_files

_MOST_FILES_NAMED = 5


def abridgements(batches: Sequence[Batch], report: Report, change: Change) -> Iterator[Text]:
    if paths := list(dict.fromkeys(it.file.path for batch in batches for it in batch.excerpts if it.is_abridged)):
        named = listed_files(paths, _MOST_FILES_NAMED)
        yield Text(
            f"The model was not sent long tests, samples or lines in full: {named.en}.",
            f"较长的测试、示例或代码行未完整发送给模型：{named.zh}。",
        )
    if count := sum(untold_count(batch, report, change) for batch in batches):
        yield Text(
            f"The checks gave more findings and leads than the model is sent, so it did not weigh {count} of them.",
            f"检查得出的问题和线索超过了发送给模型的上限，其中 {count} 条未经模型判断。",
        )
