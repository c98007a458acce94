// Uses the last diagram of a report as a reader would, and appends what it saw as JSON.

/**
 * @param {DOMRect} a
 * @param {DOMRect} b
 * @returns {boolean}
 */
function overlap(a, b) {
  return a.left + 1 < b.right && b.left + 1 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
}

/** @param {Element} test */
function observe(test) {
  /** @param {string} selector */
  const all = (selector) => [...test.querySelectorAll(selector)];
  /** @param {string} selector */
  const boxes = (selector) => all(selector).map((part) => part.getBoundingClientRect());
  /** @param {string} selector */
  const click = (selector) => all(selector)[0]?.dispatchEvent(new MouseEvent("click", { bubbles: true }));

  const solid = boxes(".state > rect:first-of-type, .arrow text");
  const overflows = all(".state text").filter((text) => {
    const frame = text.parentElement?.querySelector("rect")?.getBoundingClientRect();
    return !frame || text.getBoundingClientRect().right > frame.right;
  });
  const before = boxes(".pac-diagram")[0].width;
  click('[aria-label="Zoom in"]');
  const zooms = boxes(".pac-diagram")[0].width > before;
  click('[data-state="1"]');
  const inspects = all(".inspector")[0].textContent?.startsWith("State 1, after");
  const dimmed = all(".state.dim").length;
  click("[data-witness]");
  return {
    states: all(".state").length,
    overlaps: solid.filter((a, place) => solid.slice(0, place).some((b) => overlap(a, b))).length,
    overflows: overflows.length,
    zooms,
    inspects,
    dimmed,
    witnessShown: boxes(".last.w0").some((step) => overlap(step, boxes(".canvas")[0])),
    errors: Reflect.get(window, "errors").length,
    requests: performance.getEntriesByType("resource").length,
    hacked: "hacked" in window || document.images.length > 0,
    showsScript: document.body.innerText.includes("<script>window.hacked"),
  };
}

const sections = [...document.querySelectorAll("details")];
for (const section of sections) section.open = true;
setTimeout(() => {
  const output = document.body.appendChild(document.createElement("output"));
  output.textContent = JSON.stringify(observe(sections[sections.length - 1]));
}, 1000);
