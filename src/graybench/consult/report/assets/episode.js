// One episode: the recommendation beside the reference, the scores, and every turn.

const AXES = [
  ["information", "Information gathering"],
  ["regimen", "Regimen accuracy"],
  ["reasoning", "Reasoning alignment"],
];
const PATHWAY_SECTIONS = {
  staging: "Staging",
  pathology: "Pathology",
  biomarkers: "Biomarkers",
  patient_factors: "Patient",
  imaging: "Imaging",
  labs_and_safety: "Labs and safety",
  actions_taken: "Actions",
};

const said = (text) => html("p", { class: "said" }, text);
const quiet = (text) => html("span", { class: "quiet" }, text);

function outcomeBlock({ turns, failure }, patient, row, labels) {
  const line = (name, ...content) => [html("dt", {}, name), html("dd", {}, content)];
  const quoted = (text) => html("blockquote", { class: "said", tabindex: 0 }, text);
  const recommendation = turns.at(-1)?.recommendation;
  const score = row.reward ? `Reward ${row.reward}` : "No score. It is left out of every mean.";
  return html(
    "dl",
    { class: "verdict", "data-kind": row.result },
    line("Shown", patient.one_liner),
    line("Reference", row.reference),
    line("Recommended", recommendation ? quoted(recommendation) : quiet("nothing")),
    line(badge(row.result, labels.result), score),
    failure !== "" && line("Cause", quoted(failure)),
  );
}

function scoreSection({ verdict, penalties }) {
  const axis = ([name, title]) => [
    title,
    `${Number(verdict[name].toFixed(2))} of 5`,
    said(verdict[`${name}_feedback`]),
  ];
  const penalty = ([cause, size]) => ["Penalty", `−${size}`, cause];
  const columns = [["Score"], ["Value", "number"], ["The judge's feedback"]];
  const rows = [...AXES.map(axis), ...penalties.map(penalty)];
  return html("div", { id: "verdict" }, section("Scores", table(columns, rows)));
}

function answerTable(answers, seen) {
  const row = ({ query, field, value, rejected, similarity }) => {
    const again = seen.has(field) && badge("repeat", "again");
    if (field !== null) seen.add(field);
    const none = rejected ? badge("wrong", "rejected") : quiet("none");
    const found = field === null ? none : [html("code", {}, field), " ", again];
    return [said(query), found, said(value), similarity?.toFixed(2) ?? ""];
  };
  const columns = [["Query"], ["Retrieved field"], ["Answer"], ["Similarity", "number"]];
  return table(columns, answers.map(row));
}

function turnEntry(turn, at, seen) {
  const raw = () => [
    verbatim(turn.response),
    turn.observation !== null && [html("h3", {}, "Reply"), verbatim(turn.observation)],
  ];
  return html(
    "li",
    { "data-action": turn.action },
    html("span", { class: "speaker" }, `Turn ${at + 1}`),
    html(
      "div",
      {},
      turn.reasoning !== "" && html("p", { class: "said reasoning" }, turn.reasoning),
      turn.answers.length > 0 && answerTable(turn.answers, seen),
      turn.recommendation !== null && said([html("b", {}, "Recommends: "), turn.recommendation]),
      turn.action === "invalid"
        ? [html("p", {}, badge("wrong", "No valid action")), raw()]
        : folded(quiet("As written"), raw),
    ),
  );
}

function referenceSection({ treatment_plan: plan, decision_pathway: pathway, pathway_origin }) {
  const findings = Object.entries(PATHWAY_SECTIONS).flatMap(([name, title]) =>
    pathway[name].map((finding) => {
      const [first, ...rest] = Object.values(finding).filter(Boolean);
      return [title, first, rest.join("; ")];
    }),
  );
  const options = pathway.options_weighed.map((o) => [o.regimen, o.status, o.reasoning]);
  return section(
    "Reference",
    html("p", { class: "note" }, `Only the judge sees it. Its reasoning was ${pathway_origin}.`),
    [pathway.narrative_summary, plan.regimen_reasoning].filter(Boolean).map(said),
    html(
      "div",
      { class: "pair" },
      findings.length > 0 && table([["Topic"], ["Variable"], ["Value"]], findings),
      options.length > 0 && table([["Option"], ["Status"], ["Why"]], options),
    ),
  );
}

function recordSection(record, seen) {
  const row = ([path, value]) => [
    html("code", {}, path),
    said(value),
    seen.has(path) && badge("right", "retrieved"),
  ];
  const columns = [["Field"], ["Value"], ["In this episode"]];
  const summary = counted(record.length, "documented field");
  return section("Hidden record", folded(summary, () => table(columns, record.map(row))));
}

async function renderAttempt(row, labels) {
  const episode = await fetchValue("episodes", row.place);
  const patient = await fetchValue("patients", row.patient_place);
  const seen = new Set();
  const turns = episode.turns.map((turn, at) => turnEntry(turn, at, seen));
  return html(
    "article",
    {},
    html("h1", {}, `${labels.policy}: ${row.patient}`),
    html(
      "p",
      { class: "quiet" },
      `${labels.track} track, replicate ${row.replicate} · `,
      html("code", {}, row.id),
    ),
    outcomeBlock(episode, patient, row, labels),
    episode.verdict && scoreSection(episode),
    turns.length > 0 && section("Transcript", html("ol", { class: "transcript" }, turns)),
    referenceSection(patient.references[row.track]),
    recordSection(patient.record, seen),
  );
}
