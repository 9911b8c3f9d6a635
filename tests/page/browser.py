"""Opens pages in Chromium, checks them at two widths in both schemes, and keeps screenshots.

Usage: browser.py FOLDER PAGE.html...
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SCREENS = {"desktop": 1200, "phone": 375}
SCREENSHOT_HEIGHT = 1600
CHECKS = (Path(__file__).parent / "checks.js").read_text()


class Browser:
    """One tab of a Chromium that speaks the DevTools protocol on its descriptors 3 and 4."""

    def __init__(self, profile: str) -> None:
        flags = ["--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        flags += ["--disable-background-networking", "--disable-component-update"]
        flags += ["--no-sandbox"] if os.getuid() == 0 else []
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.events: list[dict[str, Any]] = []
        self.tab: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("chromium ended early")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        return dict(json.loads(text))

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        request = {"id": 1, "method": method, "params": params, **self.tab}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            self.events.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def open(self, page: Path, width: int, scheme: str) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width, height=900, deviceScaleFactor=1, mobile=width < 600,
        )
        self.call(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.saw("Page.loadEventFired"):
            self.events.append(self.receive())

    def saw(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def close(self) -> None:
        self.tab = {}
        self.call("Browser.close")
        self.process.wait()


def take_screenshots(browser: Browser, width: int, stem: Path) -> None:
    height = browser.evaluate("document.documentElement.scrollHeight")
    for part, top in enumerate(range(0, height, SCREENSHOT_HEIGHT), 1):
        clip = dict(x=0, y=top, width=width, height=min(SCREENSHOT_HEIGHT, height - top), scale=1)
        shot = browser.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(f"{stem}-{part}.png").write_bytes(base64.b64decode(shot["data"]))


def find_faults(browser: Browser, page: Path, width: int, scheme: str) -> list[str]:
    faults: list[str] = browser.evaluate(f"{CHECKS}; findFaults({width}, '{scheme}')")
    requests = [event["request"]["url"] for event in browser.saw("Network.requestWillBeSent")]
    faults += [f"it loads {url}" for url in requests if url != page.as_uri()]
    faults += [event["entry"]["text"] for event in browser.saw("Log.entryAdded")]
    faults += [str(event) for event in browser.saw("Runtime.exceptionThrown")]
    return faults


def check(browser: Browser, page: Path, folder: Path) -> list[str]:
    faults = []
    for screen, width in SCREENS.items():
        for scheme in ("light", "dark"):
            view = f"{page.stem}-{screen}-{scheme}"
            browser.open(page, width, scheme)
            take_screenshots(browser, width, folder / view)
            faults += [f"{view}: {fault}" for fault in find_faults(browser, page, width, scheme)]
    return faults


def main() -> int:
    folder, *pages = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            faults = [fault for page in pages for fault in check(browser, page, folder)]
        finally:
            browser.close()
    print(*faults, f"{len(faults)} faults; the screenshots are in {folder}", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
