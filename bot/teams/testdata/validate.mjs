// Prints the faults that Microsoft's packages, installed in the folder given, find in each line of
// standard input: an Adaptive Card or an app manifest.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { text } from "node:stream/consumers";

const require = createRequire(`${process.argv[2]}/`);
const { AppManifestUtils } = require("@microsoft/app-manifest");
const { window } = new (require("jsdom").JSDOM)();
Object.assign(globalThis, { window, document: window.document });
const { AdaptiveCard, SerializationContext, Versions } = require("adaptivecards/dist/adaptivecards.js");

/** @type {(json: object) => string[]} */
const cardFaults = (json) => {
  const card = new AdaptiveCard();
  const context = new SerializationContext(Versions.v1_5);
  card.parse(json, context);
  const parsing = Array.from({ length: context.eventCount }, (_, i) => context.getEventAt(i));
  return [...parsing, ...card.validateProperties().validationEvents].map((event) => event.message);
};

/** @type {(json: {manifestVersion: string}) => Promise<string[]>} */
const manifestFaults = (json) => {
  const schema = `${process.argv[2]}/node_modules/@microsoft/app-manifest/build/json-schemas/teams/v${json.manifestVersion}/MicrosoftTeams.schema.json`;
  return AppManifestUtils.validateAgainstSchema(json, JSON.parse(readFileSync(schema, "utf8")));
};

for (const line of (await text(process.stdin)).trim().split("\n")) {
  const json = JSON.parse(line);
  console.log(JSON.stringify(json.manifestVersion ? await manifestFaults(json) : cardFaults(json)));
}
