// Finds samples by name.
"use strict";

// The exact name first, then those that start with the text, then those that hold it.
function samplesNamed(text) {
  const wanted = text.toLowerCase();
  const groups = [[], [], []];
  ids.forEach((id, sample) => {
    const at = id.toLowerCase().indexOf(wanted);
    if (at >= 0) groups[id === text ? 0 : at === 0 ? 1 : 2].push(sample);
  });
  return groups.flat();
}

const samplesById = new Map(ids.map((id, sample) => [id, sample]));

// A link if the page has the sample, else its name.
const linkByName = (id) => (samplesById.has(id) ? sampleLink(samplesById.get(id)) : named(id));

function showSearch() {
  const [query, matches] = [byId("query"), byId("matches")];
  const partial = ids.length < summary.rows;
  const files = clusterCount > 0 ? "clusters.csv and pairs.csv have" : "pairs.csv has";
  const found = () => (query.value.trim() ? samplesNamed(query.value.trim()) : null);

  query.addEventListener("input", () => {
    const samples = found();
    if (samples?.length === 0) choose({ sample: null });
    fill(matches, samples && (samples.length > 0
      ? pagedList(samples, 6, sampleLine)
      : note("No sample here has such a name.", partial && ` It may be one that was left out: ${files} them all.`)));
  });
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    const [first] = found() ?? [];
    if (first !== undefined) choose({ sample: first });
  });
  follow(["sample", "cluster"], () => fill(matches));

  byId("left-out").hidden = !partial;
  fill(byId("left-out"),
       `To stay small, this page holds ${whole(ids.length)} of the ${counted(summary.rows, "sample")}: `,
       mappedCount > 0 && "those on the map, then ",
       `the suspects first and others at random. The counts are of all samples, and ${files} every one.`);
}
