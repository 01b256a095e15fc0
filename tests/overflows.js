// Unfolds everything on the page, and lists the text that leaves its frame or is out of view.
async () => {
  const SLACK = 2; // pixels, for rounding and the overhang of italics
  for (const details of document.querySelectorAll("details")) {
    details.removeAttribute("name");
    details.open = true;
  }
  for (const run of document.querySelectorAll(".run")) run.style.contentVisibility = "visible";
  document.body.getBoundingClientRect(); // the layout asks for the fonts
  await document.fonts.ready;

  const found = [];
  const report = (fault, element) => found.push({ fault, element });
  const sticksOut = (inner, outer) => inner.left < outer.left - SLACK || inner.right > outer.right + SLACK;
  const box = (element) => element.getBoundingClientRect();

  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) report(`${root.scrollWidth} px wide`, document.head);

  for (const element of document.body.querySelectorAll("*")) {
    if (!(element instanceof HTMLElement) || !element.clientWidth || element.matches(".unseen, textarea, input")) continue;
    const { overflowX, overflowY } = getComputedStyle(element);
    if (overflowY === "hidden" && element.scrollHeight > element.clientHeight + SLACK) report("cut off", element);
    if (element.scrollWidth <= element.clientWidth + SLACK) continue;
    if (overflowX !== "auto") report("leaves its frame", element);
    // Only what no typesetter could break may have to be scrolled.
    else if (!element.matches(".scroll, pre") && !hasWideBlock(element)) report("out of view", element);
  }

  function hasWideBlock(element) {
    const blocks = element.querySelectorAll("mfrac, msqrt, mtable:not(:has(mtext))");
    return [...blocks].some((block) => box(block).width > 0.7 * element.clientWidth);
  }

  for (const text of document.querySelectorAll("svg text")) {
    const frame = box(text.closest(".node")?.querySelector("rect") ?? text.closest("svg"));
    const own = box(text);
    if (sticksOut(own, frame) || own.bottom > frame.bottom + 2 * SLACK) report("leaves its drawing", text);
  }
  for (const math of document.querySelectorAll("math")) {
    if (math.getClientRects().length > 1) report("broken where the browser chose", math);
  }
  for (const error of document.querySelectorAll("merror")) report("is no MathML", error);
  const innermost = found.filter((x) => !found.some((y) => y !== x && x.element.contains(y.element)));
  return innermost.map(({ fault, element }) => `${fault}: ${element.textContent.trim().slice(0, 80)}`);
}
