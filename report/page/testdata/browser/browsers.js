// @ts-check
// Starts the browsers that the system has. Neither can look a host up.

import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

/** @param {string} programs The first of them that is on PATH. */
const find = (programs) => execFileSync("sh", ["-c", `for p in ${programs}; do command -v $p && exit; done; echo "none is installed: ${programs}" >&2; exit 1`]).toString().trim();

/**
 * Firefox takes its colour scheme only from its settings.
 * @param {string} name "chromium" or "firefox".
 * @param {string} scheme "light" or "dark".
 */
export function launch(name, scheme) {
  if (name === "firefox") {
    return puppeteer.launch({
      browser: "firefox", executablePath: find("firefox-esr firefox"),
      extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": Number(scheme === "light"), "network.dns.disabled": true },
    });
  }
  return puppeteer.launch({
    executablePath: find("chromium chromium-browser"), pipe: true,
    args: ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", `--blink-settings=preferredColorScheme=${Number(scheme === "light")}`,
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  });
}
