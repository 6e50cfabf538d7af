// The reader of a list of entrants is pure, so these need neither a browser nor a server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readEntrantList } from "../../src/web/static/js/tournaments/entrant-list.js";

/** Each entrant as `name=rating`, or else the lines at fault. */
function read(text) {
  const { entries, faults } = readEntrantList(text);
  if (faults.length === 0) return entries.map(({ name, rating }) => `${name}=${rating ?? ""}`);
  assert.deepEqual(entries, []);
  return faults.map(({ line }) => line);
}

test("a typed line gives its name and rating, however they are set apart", () => {
  const ratings = [
    " 1850",
    ", 1850",
    ",1850",
    "\t1850",
    "; 1850",
    " (1850)",
    "(1850)",
    " [1850]",
    " - 1850",
    " – 1850",
    ": 1850",
    "   1850 ",
    " Elo 1850",
    ", Elo 1850",
    " (rating: 1850)",
    " 1850?",
    " 1850P",
    " 1850/12",
    " 1.850",
    " 1'850",
    "\t1,850",
    "\t1 850",
    "\t1850.0",
    ";1849,6",
    "\u00a01850",
    ", 1850,",
  ];
  for (const name of ["José García", "García, José", "O’Neil-Smith", "李 明", "Player 12"]) {
    for (const before of ["", "1. ", "12) ", "3 ", "4.", "#5 ", "- ", "• ", "6 - "]) {
      for (const rating of ratings) {
        const line = before + name + rating;
        assert.deepEqual(read(line), [`${name}=1850`], line);
      }
      for (const none of ["", " unrated", " (unr.)", ", -", " 0", "\t"])
        assert.deepEqual(read(before + name + none), [`${name}=`], before + name + none);
    }
  }
  assert.deepEqual(read("1850 Ada\n850 Bob\n3. 1200 Cy\nuser1234"), [
    "Ada=1850",
    "Bob=850",
    "Cy=1200",
    "user1234=",
  ]);
});

test("a list reads the same however a spreadsheet saved it", () => {
  const tables = [
    "José García|1850 / Mary O'Neil|",
    "1|José García|1850 / 2|Mary O'Neil|0",
    "1850|José García / |Mary O'Neil",
    "1|FM|José García|1850 / 2||Mary O'Neil|",
    "Name|Rating / José García|1850 / Mary O'Neil|unrated",
    "Name|Rating / José García|１８５０ / Mary O'Neil| / Average|1850",
    "Entrants: / José García|1850 / Mary O'Neil",
    "No. Name Rating / 1 José García 1850 / 2 Mary O'Neil",
    "Winter blitz 2030 / Starting rank / No.|Name|FideID|Rtg|Club / 1|José García|2200341|1850|Riverside / 2|Mary O'Neil|||Hill",
    "Surname|First name|Elo / García|José|1850 / O'Neil|Mary|-",
    "Username|Full name|Rating (Jan 2030) / pepe|José García|1850 / mo|Mary O'Neil|",
  ];
  for (const table of tables) {
    for (const separator of [",", ";", "\t"]) {
      for (const dress of [
        (cell) => cell,
        (cell) => `"${cell}"`,
        (cell) => ` ${cell.normalize("NFD")}\u00a0`,
      ]) {
        const rows = table.split(" / ").map((row) => row.split("|").map(dress).join(separator));
        const text = `\ufeff\r\n${rows.join(`\r\n${separator}\r\n`)}\r\n`;
        assert.deepEqual(read(text), ["José García=1850", "Mary O'Neil="], text);
      }
    }
  }
  assert.deepEqual(read("José\tGarcía\t1850\nMary Ann\tO'Neil"), [
    "José García=1850",
    "Mary Ann O'Neil=",
  ]);
  assert.deepEqual(read('Name,Rating\n"García, José","1,850"'), ["García, José=1850"]);
  assert.deepEqual(readEntrantList("Blitz\nName;Club;Elo\nAda;Hill;900").leftOut, [
    "Blitz",
    "Club",
  ]);
});

test("a line that is repeated counts once, and says so", () => {
  const text = "Ada Lovelace 1850\nBob\nlovelace, ada 1850";
  assert.deepEqual(read(text), ["Ada Lovelace=1850", "Bob="]);
  assert.match(readEntrantList(text).repeats[0].sentence, /repeats line 1/);
});

test("a list that could mean two things enters nobody, and names the lines", () => {
  const cases = {
    "Ada 1850\n\nAda 1200": [3],
    "Ada, Bob, Cy": [1],
    "Bob\nAda 1850 1900": [2],
    "Ada 1,850": [1],
    "Ada 1 850": [1],
    "Ada 18500": [1],
    "Ada 9999": [1],
    "Ada\t12\t1850": [1],
    "Bob\n1850": [2],
    "Ada Lovelace\tHill\t1850\nBob Ross\tHill\t900": [1, 2],
    "Name,Rating\nLovelace, Ada": [2],
    "Name,Rating\nLovelace, Ada, 1850": [2],
    "Name,Elo,DWZ\nAda,1850,1800": [1],
    "Who,Rating\nAda,1850": [1],
    "Ada <ada@example.org>": [1],
    "@ada 1850": [1],
    '"Ada 1850': [1],
    [`${"a".repeat(101)} 1850`]: [1],
    ["- ".repeat(90_000)]: [1],
  };
  for (const [text, lines] of Object.entries(cases))
    assert.deepEqual(read(text), lines, text.slice(0, 80));
});

test("a list has up to 500 people, and its numbers are not taken for ratings", () => {
  const lines = Array.from({ length: 501 }, (_, at) => `${at + 1} p${at}`);
  assert.deepEqual(read(lines.join("\n")), [501]);
  assert.deepEqual(read(lines.slice(0, 500).join("\n")).slice(98, 101), ["p98=", "p99=", "p100="]);
});
