import json
import shlex
import subprocess

import pytest
import yaml

from tests.support.repos import PROJECT, opcritic, opcritic_command, opcritic_json
from tests.support.team_rule import SKILL, function, places

FAULTY = function("F", "Unsafe(size); // \x1b[2J")


@pytest.fixture
def topic(repo):
    repo.commit(SKILL)
    repo.switch("topic", "main")
    repo.commit({"算子/a b.cpp": FAULTY})
    return repo


def test_by_default_the_working_tree_is_reviewed_against_the_default_branch(topic):
    topic.write({"untracked.cpp": FAULTY})
    assert places(opcritic_json("review", cwd=topic.path / "算子")) == [("untracked.cpp", 3), ("算子/a b.cpp", 3)]


def test_a_bare_repository_works(topic, tmp_path):
    topic.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare"))
    assert places(opcritic_json("review", "--repo", tmp_path / "bare", "--base", "main", "--head", "topic")) == [
        ("算子/a b.cpp", 3)
    ]
    assert places(opcritic_json("scan", "--repo", tmp_path / "bare", ".\\算子\\")) == [("算子/a b.cpp", 3)]


def test_a_patch_on_standard_input_is_reviewed_with_or_without_its_repository(topic):
    patch = topic.git("diff", "main") + "\n"
    whole = opcritic_json("review", "--diff", "-", "--repo", topic.path, "--base", "main", stdin=patch)
    alone = opcritic_json("review", "--diff", "-", "--skills-from", topic.path / ".opcritic/skills", stdin=patch)
    assert places(whole) == places(alone) == [("算子/a b.cpp", 3)]
    assert (whole["notes"], len(alone["notes"])) == ([], 1)


def test_text_shows_the_code_without_its_control_characters(topic):
    text = opcritic("review", "--repo", topic.path, "--lang", "ZH").stdout
    assert text.startswith("P1 禁止调用 Unsafe\n   算子/a b.cpp:3  [no-unsafe]")
    assert ">    3 |     Unsafe(size);" in text
    assert "\x1b" not in text


def test_sarif_places_the_finding(topic):
    log = json.loads(opcritic("review", "--repo", topic.path, "--format", "sarif").stdout)
    [result] = log["runs"][0]["results"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", "no-unsafe", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "%E7%AE%97%E5%AD%90/a%20b.cpp"},
        "region": {"startLine": 3, "endLine": 3},
    }


@pytest.mark.parametrize(("fail_on", "status"), [("P0", 0), ("p1", 1), ("P3", 1)])
def test_fail_on(topic, fail_on, status):
    assert opcritic("review", "--repo", topic.path, "--fail-on", fail_on).returncode == status


def test_incomplete_outranks_a_finding_and_never_reads_as_clean(topic):
    topic.switch("main")
    topic.commit({".opcritic.toml": "nonsense"})
    done = opcritic("review", "--repo", topic.path, "--head", "topic", "--fail-on", "P3")
    assert done.returncode == 3
    assert "INCOMPLETE" in done.stdout
    assert "No findings" not in opcritic("review", "--repo", topic.path, "--head", "main").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["review", "--base", "nowhere"], "unknown revision 'nowhere'"),
        (["review", "--head=--output=x"], "unknown revision"),
        (["review", "--repo", ".."], "not a git repository"),
        (["review", "--repo", "missing"], "not a folder"),
        (["review", "--diff", "算子/a b.cpp"], "not a unified diff"),
        (["review", "--diff", "missing.diff"], "cannot read missing.diff"),
        (["review", "--config", "算子/a b.cpp"], "not valid TOML"),
        (["review", "--rule", "no-such"], "no skill or rule is called 'no-such'"),
        (["review", "--post"], "--post needs"),
        (["review", "--diff", "-", "--head", "topic"], "give one of them"),
        (["review", "--format", "pdf"], "'pdf' is not one of"),
        (["scan", "../elsewhere"], "outside the repository"),
        (["history", "--out", "out", "--since", "03/04/2026"], "is not a date"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(topic, arguments, cause):
    done = opcritic(*arguments, cwd=topic.path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize("command", ["review", "scan"])
def test_broken_settings_on_disk_are_bad_input(topic, command):
    topic.write({".opcritic.toml": 'base_url = "http://127.0.0.1:1"'})
    done = opcritic(command, cwd=topic.path)
    assert (done.returncode, done.stderr) == (2, "opcritic: .opcritic.toml: base_url: no such setting\n")


def test_the_pre_commit_hook_stops_only_a_commit_with_a_blocking_finding(repo):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    command = shlex.join(opcritic_command(*hook["entry"].split()[1:], *hook["args"]))
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\nPYTHONPATH={shlex.quote(str(PROJECT))} exec {command}\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.commit({**SKILL, "a.cpp": function("F")})
    repo.write({"a.cpp": FAULTY})
    repo.git("commit", "--allow-empty", "-m", "the defect is not staged")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        repo.git("commit", "--all", "-m", "now it is")
    assert b"a.cpp:3  [no-unsafe]" in refusal.value.stderr
