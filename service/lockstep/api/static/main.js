// Starts the playground. `document/` holds its state, `canvas/` draws it, `controls/` change it.
// `site/` has the robots and the picture of a site, which `live/` shows for `lockstep control`.

import "./controls/showing.js";
import "./controls/choosing.js";
import "./controls/exports.js";
import "./controls/inspector.js";
import "./controls/notices.js";
import "./controls/opening.js";
import "./controls/shift.js";
import "./controls/site/runs.js";
import "./controls/site/stage.js";
import "./controls/site/vehicles.js";
import "./controls/solving.js";
import "./controls/stops.js";
import "./controls/tools.js";
import "./controls/transport.js";

import { on, sayError } from "./controls/result.js";
import { EXAMPLES } from "./document/examples.js";
import { keepFromNowOn, keptDocument, openLink } from "./document/keeping.js";
import { store } from "./document/store.js";

const [[example, problem]] = Object.entries(EXAMPLES);
store.amend(keptDocument() ?? { cases: [problem], example });
keepFromNowOn();
on(window, "hashchange", openLink);
openLink().catch(sayError);
