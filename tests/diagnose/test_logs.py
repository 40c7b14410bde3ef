import gzip
import itertools
import random
import subprocess
import tracemalloc

import pytest

from bot.diagnose.logs.lines import BLOCK_BYTES
from bot.diagnose.logs.reader import read_log
from bot.diagnose.logs.secrets import masked
from bot.errors import InputError

NOISE = "[ 42%] Building CXX object CMakeFiles/app.dir/src/error_codes.cpp.o -Werror -Wall\n"
ERROR = "/ci/src/plan.cpp:7:5: error: 'rows' was not declared in this scope\n"


def errors(log):
    return read_log([log.encode() if isinstance(log, str) else log]).errors


@pytest.fixture(scope="module")
def compiler_log(tmp_path_factory):
    """What g++ says, plain and in colour, of a header with a Chinese name and a space in it."""
    folder = tmp_path_factory.mktemp("build")
    (folder / "算子 a.h").write_text("int Plan(int rows, int cores);\nint one = Plan(1);\nint two = missing;\n")
    (folder / "main.cpp").write_text('#include "算子 a.h"\nint three = one + absent;\n')

    def compile_with(colour):
        command = ["g++", f"-fdiagnostics-color={colour}", "-fsyntax-only", folder / "main.cpp"]
        return subprocess.run(command, capture_output=True, text=True).stderr

    return {colour: compile_with(colour) for colour in ("never", "always")}


def test_the_first_error_is_kept_and_those_after_it_are_set_aside(compiler_log):
    reading = read_log([compiler_log["never"].encode()])
    [error] = reading.errors
    assert [(site.path.rpartition("/")[2], site.line, site.role) for site in error.sites] == [
        ("算子 a.h", 2, "use"),
        ("算子 a.h", 1, "declaration"),
    ]
    assert (error.names, reading.set_aside) == (("Plan",), 2)


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "2026-03-01T10:20:30.1234567Z ",
        "[2026-03-01 10:20:30] ",
        "[2026/03/01 10:20:30.123 GMT+08:00] ",
        "[10:20:30] ",
        "#12 3.456 ",
        "build (x86)\tCompile\t2026-03-01T10:20:30.1Z ",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_colours_times_and_line_ends_change_nothing(compiler_log, prefix, ending):
    dressed = "".join(f"{prefix}{line}{ending}" for line in compiler_log["always"].splitlines())
    assert errors(f"\ufeff{dressed}") == errors(compiler_log["never"])


def test_lines_of_other_jobs_in_between_change_nothing(compiler_log):
    interleaved = "".join(f"{line}\n{NOISE}" for line in compiler_log["never"].splitlines())
    assert errors(interleaved) == errors(compiler_log["never"])


@pytest.mark.parametrize("offset", [-200, -60, -1, 0, 30])
def test_an_error_across_the_end_of_a_block_is_read_whole(compiler_log, offset):
    log = ("x" * 99 + "\n") * (BLOCK_BYTES // 100 - 5)
    log += "y" * (BLOCK_BYTES + offset - len(log)) + "\n" + compiler_log["never"]
    content = log.encode()
    chunks = (content[at : at + 70_001] for at in range(0, len(content), 70_001))
    assert read_log(chunks).errors == errors(compiler_log["never"])


@pytest.mark.parametrize("filler", [NOISE, "no line end "], ids=["lines", "one line"])
def test_memory_does_not_grow_with_the_log(filler):
    block = (filler * (BLOCK_BYTES // len(filler))).encode()
    tracemalloc.start()
    reading = read_log(itertools.chain(itertools.repeat(block, 24), [f"\n{ERROR}".encode()]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reading.errors[0].names == ("rows",)
    assert peak < 20 * BLOCK_BYTES


@pytest.mark.parametrize(
    ("log", "kind", "fields"),
    [
        ("a.cpp:1:10: fatal error: 'plan.h' file not found\n", "compile", {"missing": "plan.h"}),
        ("a.cpp:3:5: error: no matching function for call to 'Plan'\n", "compile", {"names": ("Plan",)}),
        ("a.cpp:3:5: 错误：‘rows’在此作用域中尚未声明\n", "compile", {"names": ("rows",)}),
        ("ld.lld: error: undefined symbol: comm::Plan(int)\n>>> referenced by a.cpp:3\n", "link", {"names": ("Plan",)}),
        ("/usr/bin/ld: b.o: multiple definition of `Plan<int>(int)'; a.o: first\n", "link", {"names": ("Plan",)}),
        ("/usr/bin/ld: cannot find -lplan: No such file or directory\n", "link", {"missing": "plan"}),
        ("g++: error: unrecognized command-line option '-fquick'\n", "configure", {}),
        (
            "ninja: error: 'a.cpp', needed by 'a.o', missing and no known rule to make it\n",
            "configure",
            {"missing": "a.cpp"},
        ),
        ("Makefile:4: *** missing separator.  Stop.\n", "configure", {}),
        ("[  FAILED  ] Sizes/Ring.Wraps/2, where GetParam() = 8\n", "test", {"test": "Wraps"}),
        ("Traceback (most recent call last):\n  File \"gen.py\", line 2, in <module>\nKeyError: 'a'\n", "script", {}),
        ("a.cpp:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device\n", "machine", {}),
        ("fatal: unable to access 'https://git.invalid/a': Could not resolve host: git.invalid\n", "machine", {}),
        ("##[error]The runner has received a shutdown signal.\n", "machine", {}),
        (
            "curl: (6) Could not resolve host\nCMake Error at a.cmake:3 (message):\n  Each download failed!\n",
            "machine",
            {},
        ),
        ("##[error]Process completed with exit code 2.\n", "exit", {}),
    ],
)
def test_each_tool_s_wording(log, kind, fields):
    [error] = errors(f"{NOISE}{log}make: *** [Makefile:9: all] Error 2\n" if kind != "exit" else log)
    assert (error.kind, {name: getattr(error, name) for name in fields}) == (kind, fields)


@pytest.mark.parametrize(
    "harmless",
    ["curl: (28) Connection timed out\n", "[ERROR] OP(17): shape is invalid\n" * 3000, "make: *** [clean] Error 1\n"],
    ids=["retried download", "logs of passing tests", "ignored step"],
)
def test_what_a_build_got_over_is_not_the_cause(harmless):
    assert [error.kind for error in errors(harmless + ERROR)] == ["compile"]


def test_a_log_without_errors():
    passed = "a.cpp:3:5: warning: unused variable 'error'\n0 errors, 0 failed\n[  PASSED  ] 3 tests.\n"
    assert errors(f"{NOISE}WARNING: Retrying after Connection timed out\n{passed}") == ()


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (b"", "empty"),
        (b" \r\n\n", "empty"),
        (random.Random(1).randbytes(3 * BLOCK_BYTES), "binary"),
        (gzip.compress(ERROR.encode()), "compressed"),
        (ERROR.encode("utf-16"), "UTF-16"),
    ],
    ids=["nothing", "blank", "random", "gzip", "utf-16"],
)
def test_what_is_no_log_is_refused_by_name(log, cause):
    with pytest.raises(InputError, match=cause):
        errors(log)


def test_bytes_of_another_encoding_do_not_hide_the_error():
    assert errors("正在编译\n".encode("gbk") * 50 + ERROR.encode())[0].names == ("rows",)


@pytest.mark.parametrize(
    "line",
    [
        "git clone https://bot:{}@git.invalid/a.git",
        "curl -H 'Authorization: token {}'",
        "curl -u bot:{} https://a.invalid",
        "export DEPLOY_TOKEN={}",
        "-DAWS_SECRET_ACCESS_KEY='{}'",
        '{{"password": "{}"}}',
        "upload --api-key {}",
        "https://a.invalid/f?sig={}&x=1",
        "using ghp_{}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
    ],
)
def test_secrets_are_masked_in_the_excerpt(line):
    secret = "s3cr3tS3CR3Ts3cr3t00"
    [error] = errors(f"{line.format(secret)}\nmake: *** [all] Error 1\n")
    assert error.excerpt[0].startswith(line.format(secret)[:5]) and secret not in repr(error)


@pytest.mark.parametrize("line", ["token.cpp:3:5: error: expected ';' before '}' token", "if (token == Token::End)"])
def test_code_about_tokens_is_not_masked(line):
    assert masked(line) == line
