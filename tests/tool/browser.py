"""Reads a report in headless Chromium, as a person does."""

import json
import os
import re
import shutil
import time

from harness import PATIENCE, table
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


def page_of(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def data_of(folder):
    return json.loads(re.search(r'id="data">(.*?)</script>', page_of(folder))[1])


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        for flag in FLAGS:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            options=options, service=Service(shutil.which("chromedriver"))
        )
        self.downloads = downloads

    def open(self, folder, width=1400, height=900, scheme="light", media="", scale=1):
        screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        send = self.driver.execute_cdp_cmd
        send("Emulation.setDeviceMetricsOverride", screen)
        send("Emulation.setEmulatedMedia", {"media": media, "features": features})
        self.driver.get((folder / "report.html").as_uri())

    def forget(self):
        self.driver.execute_script("localStorage.clear()")

    def errors(self):
        """What the console has shown since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """A JavaScript expression of `node`, for each node that the selector finds."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.driver.execute_script(script, selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def text(self, selector):
        """What can be seen of it."""
        return self.each(selector, "node.checkVisibility() ? node.innerText : ''")[0]

    def facts(self, selector):
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd"), strict=True))

    def click(self, selector, text=None):
        nodes = self.driver.find_elements(By.CSS_SELECTOR, selector)
        nodes[0 if text is None else self.texts(selector).index(text)].click()

    def select(self, selector, text):
        Select(self.one(selector)).select_by_visible_text(text)

    def type(self, selector, *keys):
        self.one(selector).clear()
        self.one(selector).send_keys(*keys)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def click_at(self, selector, x, y):
        """At so many pixels from the centre."""
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(self.one(selector), x, y).click().perform()

    def focus(self):
        return self.driver.switch_to.active_element

    def download(self, button="#download", name="repairs.csv"):
        """Clicks for a file, and returns its rows."""
        path = self.downloads / name
        path.unlink(missing_ok=True)
        self.click(button)
        deadline = time.monotonic() + PATIENCE
        while not (path.exists() and path.stat().st_size):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return table(path)
