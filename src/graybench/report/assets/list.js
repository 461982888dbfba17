// The filterable list. Only one page of rows is ever in the document.

const PAGE_ROWS = 40;
const EXCERPT_CHARACTERS = 160;
const NO_VALUE = "(none)";
const NOUN = document.getElementById("attempts").dataset.noun;

function labelOf(column, value) {
  return Object.hasOwn(column.labels, value) ? column.labels[value] : value;
}

class AttemptList {
  constructor({ columns, rows }, onChange) {
    this.columns = columns;
    this.rows = rows;
    this.matches = [];
    this.searched = rows.map((row) =>
      [row.id, ...columns.map((c) => labelOf(c, row[c.name]))].join("\n").toLowerCase(),
    );
    const change = (key) => (event) => onChange({ [key]: event.target.value || null, page: null });
    this.filters = columns
      .filter((column) => column.filters)
      .map((column) => ({
        column,
        values: this.valuesOf(column),
        select: html("select", { name: column.name, change: change(column.name) }),
      }));
    this.search = html("input", { type: "search", name: "q", input: change("q") });
    this.search.placeholder = "any words";
    const labelled = (title, control) => html("label", {}, html("span", {}, title), control);
    const offered = this.filters.filter(({ values }) => values.length > 1);
    document
      .getElementById("filters")
      .append(
        ...offered.map(({ column, select }) => labelled(column.title, select)),
        labelled("Search", this.search),
      );
  }

  valuesOf(column) {
    const present = new Set(this.rows.map((row) => row[column.name] || NO_VALUE));
    const labelled = Object.keys(column.labels).filter((value) => present.delete(value));
    return [...labelled, ...[...present].sort(new Intl.Collator("en", { numeric: true }).compare)];
  }

  // Finds the matches, and shows beside each choice how many it would leave.
  filter(state) {
    const words = (state.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = this.filters.map(({ column }) => state.get(column.name));
    const counts = this.filters.map(() => new Map());
    this.matches = this.rows.filter((row, at) => {
      if (!words.every((word) => this.searched[at].includes(word))) return false;
      const values = this.filters.map(({ column }) => row[column.name] || NO_VALUE);
      const fails = values.map((value, f) => (chosen[f] && chosen[f] !== value ? 1 : 0));
      const failed = fails.reduce((sum, each) => sum + each, 0);
      values.forEach((value, f) => {
        if (failed === fails[f]) counts[f].set(value, (counts[f].get(value) ?? 0) + 1);
      });
      return failed === 0;
    });
    this.filters.forEach(({ column, values, select }, f) => {
      const option = (value) =>
        new Option(`${labelOf(column, value)} (${counts[f].get(value) ?? 0})`, value);
      const offered = new Set(chosen[f] ? [...values, chosen[f]] : values);
      select.replaceChildren(new Option("All", ""), ...[...offered].map(option));
      select.value = chosen[f] ?? "";
    });
    this.search.value = state.get("q") ?? "";
  }

  // The row as it reads: each column's label in place of its value.
  labels(row) {
    return Object.fromEntries(this.columns.map((c) => [c.name, labelOf(c, row[c.name])]));
  }

  pageOf(index) {
    return index < PAGE_ROWS ? null : Math.floor(index / PAGE_ROWS) + 1;
  }

  draw(state) {
    const pages = Math.max(1, Math.ceil(this.matches.length / PAGE_ROWS));
    const page = Math.min(pages, Math.max(1, Number.parseInt(state.get("page")) || 1));
    const rows = this.matches.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
    const turn = (label, to, rel) =>
      html("a", { href: to >= 1 && to <= pages && addressWith({ page: to }), rel }, label);
    const total = counted(this.rows.length, NOUN);
    const filtered = this.matches.length < this.rows.length;
    const count = filtered ? `${this.matches.length.toLocaleString("en")} of ${total}` : total;
    const pager = [turn("Previous", page - 1, "prev"), `page ${page} of ${pages}`];
    const bar = html(
      "div",
      { class: "bar" },
      html("span", { id: "count", role: "status" }, count),
      filtered && html("a", { href: "#attempts" }, "Clear the filters"),
      pages > 1 && html("nav", { "aria-label": "Pages" }, pager, turn("Next", page + 1, "next")),
    );
    const body = rows.length ? this.table(rows) : html("p", { class: "quiet" }, "None matches.");
    document.getElementById("list").replaceChildren(bar, body);
  }

  table(rows) {
    const isUniform = (column) => this.filters.find((f) => f.column === column)?.values.length < 2;
    const [first, ...others] = this.columns.filter((column) => column.look !== "hidden");
    const shown = others.filter((column) => column.look === "badge" || !isUniform(column));
    const cell = (column, row) => {
      const label = labelOf(column, row[column.name]);
      if (column.look === "badge") return badge(row[column.name], label);
      return shortened(label, EXCERPT_CHARACTERS);
    };
    const link = (row) =>
      html("a", { href: addressWith({ attempt: row.id }), "data-id": row.id }, cell(first, row));
    return table(
      [first, ...shown].map((column) => [column.title, column.look.replace("badge", "result")]),
      rows.map((row) => [link(row), ...shown.map((column) => cell(column, row))]),
    );
  }
}
