import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.render.html import render_page
from bot.render.json_report import finding_fields
from tests.support.findings import finding
from tests.support.repos import opcritic
from tests.support.team_rule import SKILL, function

MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or errors.append(request.url))
    yield page
    page.close()
    assert errors == []


def test_a_history_page_shows_live_findings_with_links_and_keeps_text_as_text(repo, tmp_path, page):
    repo.commit(SKILL)
    repo.git("remote", "add", "origin", "https://bot:secret@forge.example/team/ops.git")
    repo.commit({"算子/a b.cpp": function("A", f'Unsafe("{MARKUP}");'), "b.cpp": function("B", "Unsafe(2);")}, MARKUP)
    tip = repo.commit({"b.cpp": function("B")}, "Mend B")
    assert opcritic("history", "--repo", repo.path, "--out", tmp_path / "out").returncode == 0
    assert "secret" not in (tmp_path / "out/index.html").read_text()

    page.goto((tmp_path / "out/index.html").as_uri())
    expect(page.locator(".finding")).to_have_count(1)
    expect(page.locator(".finding .marked")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    url = f"https://forge.example/team/ops/blob/{tip}/%E7%AE%97%E5%AD%90/a%20b.cpp#L3"
    expect(page.locator(".place a")).to_have_attribute("href", url)
    page.select_option("#status", "gone")
    expect(page.locator(".finding")).to_contain_text(f"Gone in {tip[:9]} Mend B")


def test_a_scan_writes_the_same_page_in_chinese(repo, tmp_path, page):
    repo.commit({**SKILL, "a.cpp": function("A", "Unsafe(1);")})
    (tmp_path / "scan.html").write_text(
        opcritic("scan", "--repo", repo.path, "--format", "html", "--lang", "zh").stdout
    )
    page.goto((tmp_path / "scan.html").as_uri())
    expect(page.locator("#count")).to_have_text("显示 1 / 1 个问题")
    expect(page.locator(".finding")).to_contain_text("禁止调用 Unsafe")


def test_ten_thousand_findings_can_be_paged_filtered_and_searched(tmp_path, page):
    findings = [
        {**finding_fields(finding(rule=f"rule-{number % 4}", path=f"file{number}.cpp"), "en"), "operator": None}
        for number in range(10_000)
    ]
    html = render_page(name="ops", language="en", findings=findings, problems=[], tip=None, web_url=None)
    (tmp_path / "index.html").write_text(html)
    page.goto((tmp_path / "index.html").as_uri())
    page.click("#more")
    expect(page.locator("#count")).to_have_text("Showing 100 of 10000 findings")
    page.click(".bar >> text=rule-3")
    expect(page.locator("#count")).to_have_text("Showing 50 of 2500 findings")
    page.fill("#search", "FILE9999.cpp")
    expect(page.locator("#count")).to_have_text("Showing 1 of 1 findings")
