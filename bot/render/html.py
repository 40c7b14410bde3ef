"""One self-contained page for the findings of a history run or a scan."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from bot.change.git import GitError
from bot.change.repository import Repository
from bot.change.snapshot import Snapshot
from bot.operators.layout import operator_root
from bot.render.json_report import Json, report_fields
from bot.report import Report
from bot.text import Language

_PARTS = Path(__file__).with_name("page")


def render_page(
    *,
    name: str,
    language: Language,
    findings: Sequence[Json],
    problems: Sequence[str],
    tip: str | None,
    web_url: str | None,
    dates: Sequence[str] | None = None,
) -> str:
    """`findings` are those of the JSON report, each with its `operator`, and in a history its `change` and `fate`.

    `dates` holds one for each reviewed commit; a scan has none.
    """
    labels = json.loads(_part("labels.json"))[language]
    fields = {
        "name": name,
        "findings": findings,
        "problems": problems,
        "tip": tip,
        "webUrl": web_url and web_url.rstrip("/").removesuffix(".git"),
        "dates": dates,
    }
    # Users' text enters the page only here, as JSON without `<`, and the script shows it only as text nodes.
    data = json.dumps({**fields, "labels": labels}, ensure_ascii=False).replace("<", "\\u003c")
    script = _part("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _part("page.html").format(
        language=language, digest=digest, style=_part("page.css"), data=data, script=script
    )


def render_scan_page(report: Report, repository: Repository, snapshot: Snapshot) -> str:
    fields, address = report_fields(report), web_url(repository)
    return render_page(
        name=repository_name(repository, address),
        language=report.language,
        findings=[with_operator(finding, snapshot) for finding in fields["findings"]],
        problems=fields["problems"],
        tip=snapshot.commit or repository.find_commit("HEAD"),
        web_url=address,
    )


def with_operator(finding: Json, snapshot: Snapshot) -> Json:
    return {**finding, "operator": operator_root(snapshot, finding["path"])}


def repository_name(repository: Repository, address: str | None) -> str:
    return (address or repository.path.as_posix()).rstrip("/").rpartition("/")[2].removesuffix(".git")


def web_url(repository: Repository) -> str | None:
    """The address of the origin's web pages, without the credentials that a remote may hold."""
    try:
        remote = repository.run("config", "remote.origin.url").decode(errors="replace").strip()
    except GitError:
        return None
    url = urlsplit(re.sub(r"^[\w.-]+@([\w.-]+):", r"ssh://\1/", remote))
    if url.scheme not in ("http", "https", "ssh") or not url.hostname:
        return None
    site = f"https://{url.hostname}" if url.scheme == "ssh" else f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    return site + url.path.rstrip("/").removesuffix(".git")


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")
