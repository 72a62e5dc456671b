// What a browser without the token sees.
import { useEffect, useState } from "preact/hooks";
import { describe, send } from "../api.js";
import { html } from "../html.js";
import { submitted } from "../parts/basics.js";
import { Preferences } from "../parts/frame.js";
import { update } from "../state.js";
import { t } from "../text/index.js";

export function Lock() {
  const wrong = () => t("That token is not the right one.");
  const [error, setError] = useState(new URLSearchParams(location.search).has("token") ? wrong() : "");
  useEffect(() => history.replaceState(null, "", `/${location.hash}`), []);
  const unlock = submitted(async ({ token }) => {
    try {
      const { ok } = await send(`/?${new URLSearchParams({ token })}`);
      if (ok) update({ access: "open" });
      else setError(wrong());
    } catch (failure) {
      setError(describe(failure));
    }
  });
  return html`<main class="lock">
    <form class="panel" onSubmit=${unlock}>
      <img src="/icon.svg" alt="" />
      <h1>${t("MyMem is locked")}</h1>
      <p class="note">${t("Paste the token from MyMem's home folder. This usually prints it:")}</p>
      <code>cat ~/.mymem/.dashboard-token</code>
      <label class="field">
        <span>${t("Token")}</span>
        <input name="token" type="password" autocomplete="off" required />
      </label>
      ${error && html`<p class="cause" role="alert">${error}</p>`}
      <button class="primary">${t("Unlock")}</button>
    </form>
    <${Preferences} />
  </main>`;
}
