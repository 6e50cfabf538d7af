// The class list's reader is pure, so these need neither a browser nor a server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readClassList } from "../../src/web/static/js/admin/class-list.js";
import { accountNameFor, planAccounts } from "../../src/web/static/js/admin/class-plan.js";

/** Each account as `name=Display name`, with a `!` if it exists; or else the lines at fault. */
function plan(text, accounts = []) {
  const list = readClassList(text);
  const { places, faults } = list.faults[0] ? list : planAccounts(list.people, accounts);
  if (faults[0]) {
    assert.deepEqual(places ?? list.people, []);
    return faults.map(({ line }) => line);
  }
  return places.map((place) => `${place.name}=${place.display_name}${place.isNew ? "" : "!"}`);
}

const TWO = ["jose-garcia=José García", "mary-ann-oneil=Mary Ann O'Neil"];

test("a list reads the same however a spreadsheet saved it", () => {
  const tables = [
    [["José García"], ["Mary Ann O'Neil"]],
    [["Name"], ["José García"], ["Mary Ann O'Neil"]],
    [["Class 7B"], ["1. José García"], ["2. Mary Ann O'Neil"]],
    [
      ["José", "García"],
      ["Mary Ann", "O'Neil"],
    ],
    [
      ["1", "José", "García", ""],
      ["2", "Mary Ann", "O'Neil", ""],
    ],
    [
      ["Surname", "First name", "Class"],
      ["García", "José", "7B"],
      ["O'Neil", "Mary Ann", "7B"],
    ],
    [["Tuesdays"], ["Nom", "Prénom"], ["García", "José"], ["O'Neil", "Mary Ann"]],
    [
      ["name", "display_name"],
      ["jose-garcia", "José García"],
      ["", "Mary Ann O'Neil"],
    ],
    [
      ["jose-garcia", "José García"],
      ["mary-ann-oneil", "Mary Ann O'Neil"],
    ],
    [
      ["José García", "jose-garcia"],
      ["Mary Ann O'Neil", "mary-ann-oneil"],
    ],
  ];
  const dressings = [
    (cell) => cell,
    (cell) => `"${cell}"`,
    (cell) => ` ${cell.normalize("NFD")}\u00a0`,
  ];
  for (const table of tables) {
    for (const separator of [",", ";", "\t"]) {
      for (const dress of dressings) {
        const lines = table.map((row) => row.map(dress).join(separator));
        const padded = `\ufeff\r\n${lines.join(`\r\n${separator}\r\n\r\n`)}\r\n`;
        for (const text of [lines.join("\n"), padded]) assert.deepEqual(plan(text), TWO, text);
      }
    }
  }
});

test("a comma or a quotation mark can be part of a name", () => {
  assert.deepEqual(plan('"García, José"\n"Bo ""Ace"" Li"'), [
    "garcia-jose=García, José",
    'bo-ace-li=Bo "Ace" Li',
  ]);
  assert.deepEqual(plan("Name;Class\nGarcía, José;7B"), ["garcia-jose=García, José"]);
});

test("an ambiguous list has no people, and names its lines", () => {
  const lists = {
    "Ada Lovelace\n\nGarcía, José\nBo Li": [3],
    "Ada Lovelace\nBo Li\nada  lovelace": [3],
    "Ada Lovelace,7B\nBo Li,7A": [1],
    "Ada Lovelace,Bo Li": [1],
    "Ada,Bo,Cy": [1],
    "ada,hunter22\nbo,letmein": [1],
    'Ada Lovelace\n"Bo Li': [2],
    "Name,Class\nAda Lovelace,7B\nGarcía, José,7B": [3],
    "Name,Class\n,7B": [2],
    "Name,Nom\nAda,Bo": [1],
    "Account,Name\njosé,José García\nbo,Bo Li\nBO,Bo Lu": [2, 4],
    "Account\nme": [2],
    "Jos\ufffd Garc\ufffda\nada@example.org": [1, 2],
    [`Ada\n${"a ".repeat(60)}`]: [2],
    [Array.from({ length: 501 }, (_, index) => `pupil${index}`).join("\n")]: [501],
  };
  for (const [text, lines] of Object.entries(lists)) assert.deepEqual(plan(text), lines, text);
});

test("the columns that are not read are named", () => {
  assert.deepEqual(readClassList("Name,E-mail\nAda Lovelace,ada@example.org").leftOut, ["E-mail"]);
});

test("a name in any script gets a valid account name of its own", () => {
  const names = [
    "王小明",
    "李华",
    "Иван Петров",
    "محمد علي",
    "Ai",
    "Q",
    "Łukasz Weiß",
    "Zoë X".repeat(19),
  ];
  const places = plan([...names, "José García", "Jose Garcia"].join("\n"));
  const accounts = places.map((place) => place.split("=")[0]);
  for (const account of accounts) assert.match(account, /^[\w-]{2,30}$/);
  assert.equal(new Set(accounts).size, names.length + 2);
  assert.deepEqual(
    places.slice(0, names.length).map((place) => place.split("=")[1]),
    names,
  );
  assert.equal(accounts[4], "Ai2");
  assert.equal(accountNameFor("Łukasz Weiß"), "lukasz-weiss");
});

test("whoever has an account gets no second one, in any order and after a rename", () => {
  const accounts = [
    { name: "jose-garcia", display_name: "José García" },
    { name: "jose-garcia2", display_name: "Jose Garcia" },
    { name: "ming", display_name: "王小明" },
    { name: "Bo-Li", display_name: null },
    { name: "ada-king", display_name: "The Countess" },
  ];
  assert.deepEqual(plan("Jose Garcia\n王小明\nJosé García\nBo Li\nCy Young", accounts), [
    "jose-garcia2=Jose Garcia!",
    "ming=王小明!",
    "jose-garcia=José García!",
    "Bo-Li=null!",
    "cy-young=Cy Young",
  ]);
  assert.deepEqual(plan("Cy Young\nAda King", accounts), [2]);
});
