// Turns the blocks on standard input into a page, with the renderer installed in the folder given.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { text } from "node:stream/consumers";

const require = createRequire(`${process.argv[2]}/`);
const { createElement } = require("react");
const { renderToStaticMarkup } = require("react-dom/server");
const { Message } = require("slack-blocks-to-jsx");

/** @type {unknown[]} */
const blocks = JSON.parse(await text(process.stdin));
const style = readFileSync(require.resolve("slack-blocks-to-jsx/dist/style.css"), "utf8");
const logo = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' style='background:teal'/>";
const message = renderToStaticMarkup(createElement(Message, { blocks, logo, name: "trialbot", theme: "light" }));
// Without this a wide table stretches the page, where Slack scrolls it.
const narrow = "div{min-width:0} div:has(>table){display:block!important;width:auto!important;max-width:100%;overflow-x:auto!important}";
process.stdout.write(`<!doctype html><meta charset="utf-8"><style>${style}${narrow}</style>${message}`);
