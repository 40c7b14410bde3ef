"""A tensor is taken from a queue on every pass of a loop and is not always given back.

A queue has only as many buffers as `InitBuffer` gave it, so a later `AllocTensor` finds none. Reported: a queue on
which nothing is ever freed, and a `return` or `continue` that skips the release further down. Code that runs once, a
queue that is passed to other code, and a tensor that is stored or returned are left alone.
"""

from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.kernels.queues import GIVING, Misuse, misuses
from bot.checks.kernels.walking import KERNEL_ROLES, helpers, name_of
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.cpp import CppFile
from bot.syntax.flow import LOOPS
from bot.syntax.nodes import ancestor, arguments, callee, contains, line, receiver, text
from bot.syntax.scopes import local_variable
from bot.text import Text, code

_DEEPEST_CALL = 3
_RUNS_OUT = Text(
    "Once the queue's buffers are used up, the next `AllocTensor` fails or waits for ever.",
    "队列的缓冲区用完之后，下一次 `AllocTensor` 会失败或一直等待。",
)


def check(source: SourceFile) -> Iterator[Defect]:
    if "AllocTensor" not in source.code.outline(source.path).words:
        return
    file = source.code.cpp(source.path)
    jumps = set()
    for misuse in misuses(file):
        if misuse.kind == "skipped" and misuse.at not in jumps and (release := _skipped_release(file, misuse)):
            jumps.add(misuse.at)
            yield _skipped(file, misuse, release)
    freed = {name_of(receiver(call)) for call in file.calls("FreeTensor", "FreeAllEvent", "Reset")}
    # A tensor that goes to another queue is a finding of its own.
    freed |= {misuse.earlier.queue for misuse in misuses(file) if misuse.kind == "other-queue"}
    for call in file.calls("AllocTensor"):
        queue = name_of(receiver(call))
        if queue not in freed and _repeats(file, call) and _is_only_used_here(source, call, queue):
            freed.add(queue)
            yield _never_freed(file, call, queue)


def _skipped_release(file: CppFile, misuse: Misuse) -> Node | None:
    taken, jump = misuse.earlier.call, misuse.at
    block = ancestor(taken, "compound_statement")
    if jump.type == "return_statement":
        function = file.function_at(jump)
        is_repeated = function is not None and _is_called_repeatedly(file, function.name, _DEEPEST_CALL)
    else:
        is_repeated = jump.type == "continue_statement" and contains(ancestor(jump, *LOOPS), taken)
    later = (call for call in file.calls(*GIVING, within=block) if call.start_byte > jump.end_byte)
    releases = (call for call in later if misuse.tensor in map(name_of, arguments(call)))
    return next(releases, None) if is_repeated and contains(block, jump) else None


def _repeats(file: CppFile, node: Node, depth: int = _DEEPEST_CALL) -> bool:
    function = file.function_at(node)
    return bool(ancestor(node, *LOOPS) or (function and _is_called_repeatedly(file, function.name, depth)))


def _is_called_repeatedly(file: CppFile, name: str, depth: int) -> bool:
    return depth > 0 and any(_repeats(file, call, depth - 1) for call in file.calls(name) if any(helpers(file, call)))


def _is_only_used_here(source: SourceFile, call: Node, queue: str) -> bool:
    """Whether every mention of a member queue is its declaration, `InitBuffer` or a call on it."""
    file, named = source.code.cpp(source.path), receiver(call)
    function = file.function_at(call)
    if not queue.isidentifier() or not named or local_variable(named) or not function or not source.operator:
        return False
    owners = [found for found in file.classes if found.name == function.owner]
    if not any(member.name == queue and "TQue" in member.type for owner in owners for member in owner.fields):
        return False
    uses = [node for node in file.nodes("identifier", "field_identifier") if text(node) == queue]
    calls = [found for found in file.nodes("call_expression") if name_of(receiver(found)) == queue]
    buffers = [found for found in file.calls("InitBuffer") if queue in map(name_of, arguments(found))]
    others = (source.code.outline(path).words for path in source.operator.files("kernel") if path != source.path)
    return len(uses) == len(calls) + len(buffers) + 1 and not any({queue, function.owner} <= words for words in others)


def _skipped(file: CppFile, misuse: Misuse, release: Node) -> Defect:
    tensor, queue, jump = code(misuse.tensor), code(misuse.earlier.queue), code(text(misuse.at.children[0]))
    return Defect(
        path=file.path,
        line=line(misuse.at),
        subject=f"{misuse.earlier.queue} {misuse.tensor}",
        title=Text(
            f"This {jump} keeps {tensor} from going back to {queue}", f"此处 {jump} 使 {tensor} 没有归还给 {queue}"
        ),
        body=Text(
            f"It skips the {code(callee(release))} on line {line(release)}. {_RUNS_OUT.en}",
            f"它跳过了第 {line(release)} 行的 {code(callee(release))}。{_RUNS_OUT.zh}",
        ),
        advice=Text(
            "Release the tensor first, or take it after this test.", "先归还该 tensor，或把取出操作移到此判断之后。"
        ),
        evidence=(
            Evidence(file.path, line(misuse.earlier.call), Text("taken here", "在此取出")),
            Evidence(file.path, line(release), Text("the release that is skipped", "被跳过的归还")),
        ),
    )


def _never_freed(file: CppFile, call: Node, queue: str) -> Defect:
    return Defect(
        path=file.path,
        line=line(call),
        subject=queue,
        title=Text(f"Nothing is ever freed on {code(queue)}", f"{code(queue)} 上的 tensor 从未释放"),
        body=Text(
            f"This runs in a loop, and no code calls {code(f'{queue}.FreeTensor')}. {_RUNS_OUT.en}",
            f"此处在循环中执行，但没有任何代码调用 {code(f'{queue}.FreeTensor')}。{_RUNS_OUT.zh}",
        ),
        advice=Text("Call `FreeTensor` after the tensor's last use.", "在最后一次使用之后调用 `FreeTensor`。"),
    )


RULE = FileRule(id="tensor-not-freed", category="resource-pairing", priority="P1", roles=KERNEL_ROLES, check=check)
