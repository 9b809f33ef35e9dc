// @ts-check
// Sorts and filters the table of a batch. Each video is a tbody, so that its error stays with it.

/** How many videos are listed at first, and how many more for a click. A browser is slow to lay out thousands. */
const LISTED = 300;

function startTable() {
  const table = /** @type {HTMLTableElement} */ (element("lines")), filter = /** @type {HTMLInputElement} */ (element("filter"));
  const headings = [...table.rows[0].cells];
  const videos = [...table.tBodies].map((body) => {
    const cells = [...body.rows[0].cells];
    const words = [...cells.flatMap((cell) => [cell.title, cell.textContent]), body.rows[1]?.textContent];
    return { body, cells, text: words.join(" ").toLowerCase() };
  });
  let sorted = videos, listed = LISTED;

  const show = (most = LISTED) => {
    const words = filter.value.toLowerCase().split(/\s+/), result = selector("result").value;
    const matches = sorted.filter(({ cells, text }) => (!result || cells[1].textContent === result) && words.every((word) => text.includes(word)));
    table.replaceChildren(table.tHead ?? "", ...matches.slice(0, (listed = most)).map(({ body }) => body));
    element("matches").textContent = `${matches.length} of ${videos.length}${matches.length > most ? `; the first ${most} are listed` : ""}`;
    element("more").hidden = matches.length <= most;
  };

  const { compare } = new Intl.Collator(undefined, { numeric: true });
  /** @param {number} column */
  const sort = (column) => {
    const way = headings[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[column].setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
    const keyed = videos.map((video) => {
      const { dataset: { number, sort: name }, textContent } = video.cells[column];
      return { video, text: number ?? name ?? textContent ?? "", number: number === undefined ? NaN : Number(number.replace("Inf", "Infinity")) };
    });
    // Empty cells come last either way.
    keyed.sort((a, b) => Number(!a.text) - Number(!b.text) || way * (Number.isNaN(a.number - b.number) ? compare(a.text, b.text) : a.number - b.number));
    sorted = keyed.map(({ video }) => video);
    show();
  };

  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    sort(column);
    heading.querySelector("button")?.focus(); // it has left the page for a moment
  }));
  filter.addEventListener("input", () => show());
  element("result").addEventListener("change", () => show());
  onClick({ more() {
    show(listed + LISTED);
    table.parentElement?.focus();
  } });
  show();
}

startTable();
startCurves();
