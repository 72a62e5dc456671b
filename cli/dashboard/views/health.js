// The doctor's checks. A tick is only for what was tried and worked.
import { useState } from "preact/hooks";
import { call, describe, useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, Panel, Pending, Time } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { state, update } from "../state.js";
import { remark, t, term } from "../text/index.js";

/** @import { Check } from "../types.js" */
/** @typedef {Check & { testedAt?: string }} Result */

const MODELS = ["embedding", "rerank", "chat"];
/** The worst first. */
const VERDICTS = ["fail", "warn", "untested", "off", "ok"];

/** @param {Check} check */
const verdictOf = ({ status, state }) => state ?? status;

/** The checks read the whole database, and those of the models cost a request each, so neither repeats by itself. */
export function Health() {
  const [revision, setRevision] = useState(0);
  const [isTesting, setTesting] = useState(false);
  const { data, error } = useCall("mymem_doctor", { testEmbedding: false }, { revision });
  const test = async () => {
    setTesting(true);
    await call("mymem_doctor", { testEmbedding: true }).then(
      ({ checks }) => update({ modelTest: { at: new Date().toISOString(), checks } }),
      (failure) => update({ notice: { text: describe(failure), isError: true } }),
    );
    setTesting(false);
    setRevision(revision + 1);
  };
  const checks = (data?.checks ?? []).map(withLastTest);
  const having = (/** @type {string[]} */ verdicts) =>
    verdicts.flatMap((it) => checks.filter((check) => verdictOf(check) === it));
  const [troubled, unproven, passed] = [having(["fail", "warn"]), having(["untested", "off"]), having(["ok"])];
  const worst = troubled[0]?.status ?? "ok";
  const tools = html`
    ${data && html`<${Badge} tone=${worst}>${worst === "ok" ? t("No fault found") : term(worst)}<//>`}
    <button disabled=${isTesting} onClick=${test}>${isTesting ? t("Testing…") : t("Test the models")}</button>
  `;
  const chip = (/** @type {Result} */ check) =>
    html`<li>
      <${Badge} tone=${verdictOf(check)}
        ><${Icon} name=${verdictOf(check)} />${term(check.name)}${check.state && ` · ${term(check.state)}`}<//
      >
    </li>`;
  const [models, others] = [true, false].map((isModel) =>
    passed.filter(({ name }) => MODELS.includes(name) === isModel),
  );
  return html`<${Panel} title=${t("Health")} tools=${tools}>
    ${!data && html`<${Pending} error=${error} retry=${() => setRevision(revision + 1)} />`}
    <ul class="checks">
      ${troubled.map(Row)}
    </ul>
    <ul class="passed">
      ${
        others.length > 0 &&
        html`<li>
          <${Badge} tone="ok"><${Icon} name="ok" />${t("{count} checks passed", { count: others.length })}<//>
        </li>`
      }
      ${[...models, ...unproven].map(chip)}
    </ul>
    ${
      checks.length > troubled.length &&
      html`<details>
        <summary>${t("What each check found")}</summary>
        <ul class="checks">
          ${having(VERDICTS.slice(2)).map(Row)}
        </ul>
      </details>`
    }
  <//>`;
}

/**
 * A model keeps the result of its last test, while the page is open and the model is configured.
 * @param {Check} check
 * @returns {Result}
 */
function withLastTest(check) {
  const tested = state.modelTest?.checks.find(({ name }) => name === check.name && MODELS.includes(name));
  const stands = tested && tested.state !== "off" && check.state !== "off" && (check.state || tested.status === "fail");
  return stands ? { ...tested, testedAt: state.modelTest?.at } : check;
}

/** @param {Result} check */
function Row(check) {
  const { name, message, fix, testedAt } = check;
  return html`<li data-tone=${verdictOf(check)}>
    <span role="img" aria-label=${term(verdictOf(check))}><${Icon} name=${verdictOf(check)} /></span>
    <b>${term(name)}</b>
    <div>
      <p>${remark(message)} ${testedAt && html`<${Time} at=${testedAt} />`}</p>
      ${fix && html`<p class="fix">${remark(fix)}</p>`}
    </div>
  </li>`;
}
