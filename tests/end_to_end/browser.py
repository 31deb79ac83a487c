"""Headless Chromium, which can reach nothing but 127.0.0.1."""

import shutil

from network import wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = [
    "--headless=new",
    "--no-sandbox",  # It cannot start as root with one.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--hide-scrollbars",
]


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in FLAGS:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def emulate(self, width=1280, height=800, scheme="light", scale=1):
        screen = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen | {"mobile": width < 600})
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def texts(self, selector):
        """Of the elements that can be seen."""
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.checkVisibility()).map(e => e.textContent)",
            selector,
        )

    def expect(self, selector, text):
        wait_until(
            lambda: any(text in found for found in self.texts(selector)),
            lambda: f"no '{text}' in {self.texts(selector)}; {self.errors()}",
        )

    def errors(self):
        """All but the failed requests, which a test causes on purpose."""
        return [entry for entry in self.get_log("browser") if entry["source"] != "network"]
