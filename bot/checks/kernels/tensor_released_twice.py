"""A queue tensor is enqueued or freed again after it was given back.

Each `AllocTensor` allows one `EnQue`, and each `DeQue` one `FreeTensor`. Reported: two releases in a row, also where a
helper makes one of them, and a tensor that is taken once before a loop and freed on every pass. Releases under
different conditions, and tensors kept in members, are left alone.
"""

from collections.abc import Iterator

from bot.checks.kernels.launched import unless_cleared
from bot.checks.kernels.queues import Misuse, misuses
from bot.checks.kernels.walking import KERNEL_ROLES
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence, counting_the_rest
from bot.syntax.nodes import line
from bot.text import Text, code


def check(source: SourceFile) -> Iterator[Defect]:
    if "FreeTensor" in source.code.outline(source.path).words:
        by_cause: dict[int, list[Misuse]] = {}
        file = source.code.cpp(source.path)
        for misuse in misuses(source):
            if misuse.kind == "twice" and (function := file.function_at(misuse.earlier.call)):
                by_cause.setdefault(function.line, []).append(misuse)
        yield from (_defect(source.path, *group) for group in by_cause.values())


def _defect(path: str, misuse: Misuse, *others: Misuse) -> Defect:
    tensor, earlier = code(misuse.tensor), misuse.earlier
    first = Evidence(path, line(earlier.call), Text("it is given back here first", "第一次释放或入队的位置"))
    taken = (
        [Evidence(path, line(earlier.taken), Text("it is taken once, here", "只在此处申请或出队一次"))]
        if earlier.taken
        else []
    )
    same = Text("the same here", "此处存在同样的问题")
    again = counting_the_rest((Evidence(path, line(other.at), same) for other in others[:5]), len(others))
    return Defect(
        path=path,
        line=line(misuse.at),
        subject=f"{earlier.queue} {misuse.tensor}",
        title=Text(f"{tensor} is handed to its queue twice", f"{tensor} 被重复释放或入队"),
        body=Text(
            f"{code(earlier.action)} on line {line(earlier.call)} has given {tensor} to {code(earlier.queue)}, "
            "and nothing takes it out again before this runs. The queue's buffers and events fall out of step, "
            "so the kernel can hang or overwrite data that is still in use.",
            f"第 {line(earlier.call)} 行的 {code(earlier.action)} 已把 {tensor} 交给 {code(earlier.queue)}，"
            "而执行到此处之前没有重新申请或出队。队列的 buffer 与同步事件会错位，kernel 可能卡死或覆盖仍在使用的数据。",
        ),
        advice=Text(
            "Release the tensor once for each time that it is taken, at the same loop level.",
            "请让每次申请或出队只对应一次释放或入队，并处于同一层循环。",
        ),
        evidence=(first, *taken, *again),
    )


RULE = FileRule(
    id="tensor-released-twice",
    category="resource-pairing",
    priority="P1",
    basis="flow",
    roles=KERNEL_ROLES,
    check=unless_cleared(check, "queue", "pipe race"),
)
