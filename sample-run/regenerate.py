"""Runs the shop's tests and photographs its page, to renew supplied/. Needs pytest, Playwright and Chromium."""

import io
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
SUPPLIED = HERE / "supplied"
TESTS = {
    "US-CART-001": ["tests/test_basket.py"],
    "US-CART-002": ["tests/test_delivery.py"],
    "US-PAY-001": ["tests/test_payment.py"],
    "US-PAY-002": ["-k", "confirmation"],  # there is no such test, which is this card's fault
    "US-PAY-003": ["tests/test_receipt.py"],
}
BRANCH_TESTS = [f"tests/test_{name}.py" for name in ("saved", "basket", "delivery", "receipt")]
# By the commit after which they are taken.
SCREENSHOTS = {
    "03-page": {"before-basket": "jasmine=1, oolong=2, keemun=1"},
    "04-free-delivery": {
        "after-basket": "jasmine=1, oolong=2, keemun=1",
        "free-delivery": "jasmine=3, oolong=2, keemun=1",
    },
}


def python(shop, *args):
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1", "COLUMNS": "88"}
    command = [sys.executable, "-B", *args]
    return subprocess.run(command, cwd=shop, env=environment, stdout=subprocess.PIPE, encoding="utf-8").stdout


def photograph(tab, shop, name, tins):
    tab.set_content(python(shop, "-c", f"from shop import basket, page; print(page.render(basket.Basket({tins})))"))
    picture = Image.open(io.BytesIO(tab.screenshot())).convert("RGB").quantize(dither=Image.Dither.NONE)
    folder = SUPPLIED / "US-CART-002/screenshots"
    folder.mkdir(parents=True, exist_ok=True)
    picture.save(folder / f"{name}.png", optimize=True)


def run_tests(shop, folder, selection):
    log = python(shop, "-m", "pytest", "-v", "--no-header", "--junitxml=junit.xml", *selection)
    report = (shop / "junit.xml").read_text("utf-8").replace(f' hostname="{socket.gethostname()}"', "")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pytest.log").write_text(re.sub(r".*generated xml file.*\n", "", log), "utf-8")
    (folder / "junit.xml").write_text(report.replace(str(shop), ".") + "\n", "utf-8")


def main():
    shutil.rmtree(SUPPLIED, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        shop = Path(folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        tab = browser.new_page(viewport={"width": 880, "height": 440}, device_scale_factor=1.5)
        for commit in sorted((HERE / "history").iterdir()):
            shutil.copytree(commit, shop, dirs_exist_ok=True)
            for name, tins in SCREENSHOTS.get(commit.name, {}).items():
                photograph(tab, shop, name, tins)
        for card, selection in TESTS.items():
            run_tests(shop, SUPPLIED / card / "evidence", selection)
        shutil.copytree(HERE / "branch/code", shop, dirs_exist_ok=True)
        run_tests(shop, SUPPLIED / "branch", BRANCH_TESTS)


if __name__ == "__main__":
    main()
