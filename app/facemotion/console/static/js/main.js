// Signing in and out.

import { fill, h } from "./dom.js";
import { Session } from "./session.js";
import { brand, showShell } from "./shell.js";
import { field, form, notice } from "./widgets.js";

const app = document.querySelector("#app");
let signedIn = new AbortController();

async function signIn(key) {
  if (!/^[ -~]+$/.test(key)) throw new Error("That is not a key. Copy it again.");
  const session = await Session.open(key, signOut);
  signedIn = new AbortController();
  showShell(app, session, () => signOut(), signedIn.signal);
}

function signOut(error) {
  signedIn.abort();
  Session.forget();
  const outlet = h("div", {}, error && notice("error", error.message));
  const input = h("input", { name: "key", type: "password", required: true, autocomplete: "off" });
  const keyForm = form(
    (data) => signIn(data.get("key").trim()),
    outlet,
    field("API key", input),
    outlet,
    h("button.primary", {}, "Sign in"),
  );
  const hint = ["The first start writes one to ", h("code", {}, "data/admin.key"), "."];
  const card = h(
    "div.card.stack",
    {},
    h("h1", {}, brand()),
    h("p.muted", {}, "Identify and verify people from short videos."),
    keyForm,
    h("p.footnote", {}, hint),
  );
  fill(app, h("main.sign-in", {}, card));
  input.focus();
}

if (Session.rememberedKey) signIn(Session.rememberedKey).catch(signOut);
else signOut();
