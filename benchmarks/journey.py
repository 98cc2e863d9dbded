"""The main job from start to finish, in Chromium, against `up` with its real workers.

An admin uploads a file, trains a model from the page, generates with it and with the rules, and studies the model
against the originals and the rules. Three simulated raters vote on every changed pair, by a rule that looks only at the
two texts. The report and both exports must then hold exactly the counts that the rule gives.
"""

import csv
import hashlib
import io
import json
import re
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, expect, sync_playwright

from annotations.errors import Refusal
from annotations.welcome.sample_file import sample_zip
from benchmarks.harness import CHROMIUM_FLAGS, Server, find_chromium, installation, up

RATERS = ("first@example.com", "second@example.com", "third@example.com")
LABELS = ("good", "same", "bad")
BASELINES = ("Original", "Rules")
PATIENCE_MS = 30 * 60_000
# Waits until a new pair, the practice feedback or the end is on screen.
NEXT_SCREEN = """() => {
    const $ = (id) => document.getElementById(id);
    if ($("feedback").open) return "feedback";
    if (!$("table").hidden) return [$("left").textContent, $("right").textContent];
    return !document.querySelector("[data-state=finished]").hidden && "finished";
}"""


def run(data: Path | None) -> dict[str, Any]:
    if data is None:
        raise Refusal("This benchmark needs --data.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        photos = Path(shutil.make_archive(f"{folder}/photos", "zip", data / "catalogue", "images"))
        results = {}
        for file, images in [(data / "catalogue/products.csv", photos), (data / "titles/seller.csv", None)]:
            with installation(postgres=False) as environment, up(environment) as server:
                results[file.name] = walk(browser, link_of(server), file=file, images=images, minutes=2)
        return results


def link_of(server: Server) -> str:
    return re.findall(r"http\S+/sign-in/\S+", server.log.read_text())[0]


def walk_sample(browser: Browser, admin_link: str, folder: Path) -> dict[str, Any]:
    """On 16 invented products, in one ZIP with their pictures, with three seconds of training."""
    (file := folder / "products.zip").write_bytes(sample_zip(16))
    return walk(browser, admin_link, file=file, images=None, minutes=0.05)


def walk(browser: Browser, admin_link: str, *, file: Path, images: Path | None, minutes: float) -> dict[str, Any]:
    seconds: dict[str, float] = {}

    def timed(name: str, step: Callable[[], Any]) -> Any:
        began = time.monotonic()
        result = step()
        seconds[name] = round(time.monotonic() - began, 1)
        return result

    page = _sign_in(browser, admin_link)
    batch_url = timed("upload", lambda: _upload(page, file, images))
    by_rules = timed("rules", lambda: _generate(page, "Rules: reorder phrases by weight"))
    page.goto(batch_url)
    timed("train", lambda: _train(page, minutes))
    page.goto(batch_url)
    by_model = timed("model", lambda: _generate(page, "Our model"))
    links = timed("study", lambda: _open_study(page))
    for name, link in zip(RATERS, links, strict=True):
        timed(f"votes of {name}", partial(_vote, _sign_in(browser, link), name))

    pairs = {
        "Original": [(row["title"], row["generated"]) for row in by_model],
        "Rules": [(rules["generated"], row["generated"]) for rules, row in zip(by_rules, by_model, strict=True)],
    }
    expected = {name: _expected_counts(own) for name, own in pairs.items()}
    for source, counts in timed("report", lambda: _reported_counts(page)).items():
        if counts != expected:
            raise AssertionError(f"{source} has {counts}, and the raters cast {expected}")
    changed = {name: sum(old != new for old, new in own) for name, own in pairs.items()}
    return {"products": len(by_model), "changed_pairs": changed, "simulated_votes": expected, "seconds": seconds}


def preferred(rater: str, titles: tuple[str, str]) -> str | None:
    """The title that a simulated rater picks, or None for Same."""
    first, second = sorted(titles)
    return (first, None, second)[hashlib.sha256(f"{rater}{first}{second}".encode()).digest()[0] % 3]


def _expected_counts(pairs: list[tuple[str, str]]) -> dict[str, int]:
    counts = Counter(
        {new: "good", None: "same", old: "bad"}[preferred(rater, (old, new))]
        for old, new in pairs
        for rater in RATERS
        if old != new
    )
    return {label: counts[label] for label in LABELS}


def _sign_in(browser: Browser, link: str) -> Page:
    page = browser.new_context(ignore_https_errors=True).new_page()
    page.set_default_timeout(120_000)
    page.goto(link)
    page.get_by_role("button", name="Sign in").click()
    return page


def _await_job(page: Page, result: str) -> None:
    page.get_by_text(result).or_(page.get_by_role("alert")).first.wait_for(timeout=PATIENCE_MS)
    expect(page.get_by_role("alert")).to_have_count(0)


def _upload(page: Page, file: Path, images: Path | None) -> str:
    page.get_by_role("link", name="Upload products").click()
    page.set_input_files("[name=file]", file)
    if images:
        page.set_input_files("[name=images]", images)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name=re.compile("^Import")).click()
    _await_job(page, "Title health")
    expect(page.locator("progress")).to_have_count(0, timeout=PATIENCE_MS)
    return page.url


def _train(page: Page, minutes: float) -> None:
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Time budget").fill(str(minutes))
    page.get_by_label("Name").fill("Our model")
    page.get_by_role("button", name="Train").click()
    _await_job(page, "Generate titles")


def _generate(page: Page, generator: str) -> list[dict[str, str]]:
    page.get_by_label("Generator").select_option(label=generator)
    page.get_by_role("button", name="Generate titles").click()
    page.wait_for_url("**/runs/*/")
    _await_job(page, "titles changed")
    rows: list[dict[str, str]] = []
    url = page.url.replace("/runs/", "/api/runs/") + "rewrites/?page_size=1000"
    while url:
        part = page.request.get(url, fail_on_status_code=True).json()
        rows, url = rows + part["results"], part["next"]
    return rows


def _open_study(page: Page) -> list[str]:
    page.get_by_role("link", name="Create a study").click()
    page.get_by_label("Rules (").check()
    page.get_by_role("button", name="Create study").click()
    page.get_by_role("button", name="Open the study").click()
    page.get_by_label("Names or email addresses").fill("\n".join(RATERS))
    page.get_by_role("button", name="Invite raters").click()
    links = [page.get_by_label(f"Link for {name}").input_value() for name in RATERS]
    page.get_by_role("link", name="Done").click()
    return links


def _vote(page: Page, rater: str) -> None:
    page.get_by_role("link", name="Vote").click()
    page.get_by_role("button", name="Start voting").click()
    while (screen := page.wait_for_function(NEXT_SCREEN).json_value()) != "finished":
        if screen == "feedback":
            page.keyboard.press("Enter")
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        else:
            left, right = screen
            page.keyboard.press({left: "1", None: "2", right: "3"}[preferred(rater, (left, right))])
    expect(page.locator("#saved")).to_have_text("All saved")
    page.context.close()


def _reported_counts(page: Page) -> dict[str, dict[str, dict[str, int]]]:
    page.get_by_role("link", name="Report", exact=True).click()
    page.wait_for_url("**/report/")

    def download(name: str) -> str:
        link = page.locator(f"a[href*='{name}']").first.evaluate("link => link.href")
        return page.request.get(link).body().decode("utf-8-sig")

    def tally(votes: Any) -> dict[str, dict[str, int]]:
        counts = Counter((vote["baseline"], vote["label"]) for vote in votes if vote["counted"] in (True, "true"))
        return {name: {label: counts[name, label] for label in LABELS} for name in BASELINES}

    def pick(by_baseline: dict[str, Any]) -> dict[str, dict[str, int]]:
        return {name: {label: int(by_baseline[name][label]) for label in LABELS} for name in BASELINES}

    def shown(name: str, label: str) -> str:
        row = page.locator("table.results tr", has=page.get_by_role("rowheader", name=name, exact=True))
        return re.sub(r"\D", "", row.locator(f"[data-label={label.title()}] span").inner_text())

    summary = csv.DictReader(io.StringIO(download("summary.csv")))
    return {
        "the page": pick({name: {label: shown(name, label) for label in LABELS} for name in BASELINES}),
        "votes.csv": tally(csv.DictReader(io.StringIO(download("votes.csv")))),
        "votes.json": tally(json.loads(download("votes.json"))),
        "summary.csv": pick({row["baseline"]: row for row in summary}),
        "summary.json": pick(json.loads(download("summary.json"))["by_baseline"]),
    }
