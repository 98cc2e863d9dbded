"""From key press to the next pair painted, in Chromium, with 100 ms added to every request.

A simulated rater votes four times a second through the sample study. The time runs from the key event's own timestamp
to the first task after the frame that shows the next titles with their picture loaded.
"""

from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.harness import CHROMIUM_FLAGS, django_in_process, find_chromium, finish_jobs, gunicorn, percentile

VOTES, PAUSE_MS, DELAY_MS = 150, 250, 100
STOPWATCH = """() => {
    window.times = [];
    const titles = () => document.querySelector(".ads").textContent;
    addEventListener("keydown", ({ timeStamp }) => {
        const before = titles();
        const look = () => {
            const isReady = titles() !== before && document.querySelector("#picture img")?.complete;
            if (!isReady) return requestAnimationFrame(look);
            const channel = new MessageChannel();
            channel.port1.onmessage = () => times.push(performance.now() - timeStamp);
            channel.port2.postMessage(0);
        };
        requestAnimationFrame(look);
    }, { capture: true });
}"""
CODE_BYTES = """() => performance.getEntriesByType("resource")
    .filter(({ name }) => /\\.(js|css)$/.test(name)).reduce((sum, file) => sum + file.decodedBodySize, 0)"""


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment, gunicorn(environment) as server:
        from annotations.accounts.people import first_admin
        from annotations.welcome.sample import start_sample
        from benchmarks.raters import signed_in_client

        start_sample(user=first_admin())
        finish_jobs()
        cookies = signed_in_client(first_admin()).cookies
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS).new_page()
            page.context.add_cookies(
                [{"name": name, "value": each.value, "url": server.url} for name, each in cookies.items()]
            )
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            delay = {"offline": False, "latency": DELAY_MS, "downloadThroughput": -1, "uploadThroughput": -1}
            network.send("Network.emulateNetworkConditions", delay)
            page.goto(f"{server.url}/sample/")
            page.get_by_role("button", name="Start voting").click()
            code_bytes = page.evaluate(CODE_BYTES)
            page.evaluate(STOPWATCH)
            for vote in range(VOTES):
                page.wait_for_timeout(PAUSE_MS)
                page.keyboard.press("123"[vote % 3])
            page.wait_for_timeout(1000)
            times = page.evaluate("times")
    return {
        "pairs_painted": len(times),
        "key_to_paint_p50_ms": round(percentile(times, 0.5), 1),
        "key_to_paint_p95_ms": round(percentile(times, 0.95), 1),
        "js_and_css_kb": round(code_bytes / 1000, 1),
    }
