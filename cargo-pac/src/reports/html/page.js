// Zoom, pan and focus for the diagrams. The page can be read without it.

/**
 * Makes one test's diagram interactive. Its section must be open, so that it has a size.
 * @param {Element} test
 */
function enliven(test) {
  const canvas = test.querySelector(".canvas");
  const svg = canvas?.querySelector("svg");
  const inspector = test.querySelector(".inspector");
  if (!canvas || !svg || !inspector) return;
  const { width, height } = svg.viewBox.baseVal;
  const hint = inspector.textContent;
  const parts = svg.querySelectorAll(".state, .arrow");
  /** @param {string | null} state */
  const card = (state) => svg.querySelector(`[data-state="${state}"]`);
  let scale = 1;
  let dragged = 0;

  /** @param {number} wanted */
  const zoom = (wanted) => {
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    scale = Math.min(3, Math.max(0.02, wanted));
    svg.style.width = `${width * scale}px`;
    canvas.scrollLeft = x * canvas.scrollWidth - canvas.clientWidth / 2;
    canvas.scrollTop = y * canvas.scrollHeight - canvas.clientHeight / 2;
  };

  /** @param {Element | null} part */
  const centre = (part) => {
    if (!part) return;
    const [box, view] = [part.getBoundingClientRect(), canvas.getBoundingClientRect()];
    canvas.scrollLeft += box.x + box.width / 2 - view.x - view.width / 2;
    canvas.scrollTop += box.y + box.height / 2 - view.y - view.height / 2;
  };

  /**
   * @param {(part: Element) => boolean} isLit
   * @param {Element | null} chosen A state's card, or a witness's button.
   */
  const light = (isLit, chosen) => {
    for (const part of parts) {
      part.classList.toggle("dim", !isLit(part));
      part.classList.toggle("chosen", part === chosen);
    }
    for (const button of test.querySelectorAll("[data-witness]")) {
      button.setAttribute("aria-pressed", String(button === chosen));
    }
    inspector.textContent = chosen?.querySelector("title")?.textContent ?? hint;
  };

  /** @param {Element} chosen */
  const focus = (chosen) => {
    const state = chosen.getAttribute("data-state");
    const steps = [...svg.querySelectorAll(`[data-from="${state}"], [data-to="${state}"]`)];
    const ends = steps.flatMap((step) => [step.getAttribute("data-from"), step.getAttribute("data-to")]);
    const lit = new Set([chosen, ...steps, ...ends.map(card)]);
    light((part) => lit.has(part), chosen);
  };

  /** @param {Element} target */
  const choose = (target) => {
    const followed = card(target.closest("[data-to]")?.getAttribute("data-to") ?? null);
    const chosen = followed ?? target.closest(".state");
    if (!chosen) return light(() => true, null);
    focus(chosen);
    // Text is too small to read at this scale, so a click also moves in.
    const isFar = scale < 0.6;
    if (isFar) zoom(1);
    if (followed || isFar) centre(chosen);
  };

  const fit = () => Math.min(1, (canvas.clientWidth - 2) / width);
  for (const button of test.querySelectorAll("button")) {
    const { factor, witness } = button.dataset;
    button.hidden = false;
    button.addEventListener("click", () => {
      if (factor) return zoom(scale * Number(factor));
      if (!witness) return zoom(Math.min(fit(), (0.86 * innerHeight) / height));
      if (button.getAttribute("aria-pressed") === "true") return light(() => true, null);
      light((part) => part.classList.contains(witness), button);
      centre(svg.querySelector(`.last.${witness}`));
    });
  }
  svg.addEventListener("pointerdown", () => {
    dragged = 0;
  });
  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || event.pointerType !== "mouse") return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    canvas.scrollBy(-event.movementX, -event.movementY);
  });
  svg.addEventListener("click", ({ target }) => {
    if (dragged < 5 && target instanceof Element) choose(target);
  });
  svg.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target instanceof Element) choose(target);
    if (key === "Escape") light(() => true, null);
  });
  zoom(Math.max(0.7, fit()));
  centre(svg.querySelector(".last.w0") ?? card("0"));
}

for (const test of document.querySelectorAll("details")) {
  if (test.open) enliven(test);
  else test.addEventListener("toggle", () => enliven(test), { once: true });
}
