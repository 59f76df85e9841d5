/** Whether the task fits the screen, and at what size. */

import { ownExit } from "./exits.js";
import { recall, remember } from "./memory.js";
import { measureCard } from "./onboarding.js";
import { ask, config, find } from "./page.js";
import { runner } from "./runner.js";
import { layoutNow, onReshape } from "./screen.js";

export async function calibrate() {
  runner.view.pixelsPerMm = config.pixels_per_mm ?? undefined;
  if (!config.pixel_mm) return;
  if (!recall().pixelsPerMm) remember({ pixelsPerMm: await measureCard() });
  runner.view.pixelsPerMm = recall().pixelsPerMm;
}

export async function checkDevice() {
  const fits = () => layoutNow(runner.view.pixelsPerMm);
  const enlarged = new Promise((resolve) => {
    onReshape(() => document.body.dataset.showing === "device" && fits() && resolve(""));
  });
  while (!fits()) {
    find("#device [value=card]").hidden = !config.pixel_mm;
    if (await Promise.race([enlarged, ask(ownExit("device"))])) {
      remember({ pixelsPerMm: 0 });
      await calibrate();
    }
  }
}
