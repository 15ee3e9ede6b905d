// Drives the page in headless Chromium, has Chromium validate shaders, and prints the page's report.
// Usage: node test.cjs SITE_DIRECTORY SHADER_DIRECTORY SCREENSHOT.png, with CHROMIUM naming the browser.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

const [site, shaderDirectory, screenshot] = process.argv.slice(2);
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const PATIENCE_MS = 15 * 60 * 1000;

function serve(request, response) {
  const file = path.join(site, path.basename(request.url) || "index.html");
  const type = TYPES[path.extname(file)];
  if (!type || !fs.existsSync(file)) response.writeHead(404).end();
  else response.writeHead(200, { "content-type": type }).end(fs.readFileSync(file));
}

// The text of an element, once the work behind it has ended in the expected state.
async function settled(page, id, expected = "done") {
  const element = await page.waitForSelector(`#${id}:is([data-state="done"], [data-state="failed"])`);
  const text = await element.textContent();
  assert.equal(await element.evaluate((node) => node.dataset.state), expected, text);
  await element.evaluate((node) => node.setAttribute("data-state", "seen"));
  return text;
}

async function reducesFiles(page) {
  const pick = async (name, contents, expected) => {
    await page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(contents) });
    return settled(page, "summary", expected);
  };
  assert.match(await pick("prose.txt", "3 one 7", "failed"), /"one" is not a number/);
  assert.match(await pick("cut.bin", "12345", "failed"), /has 5 bytes/);
  assert.match(await pick("empty.txt", "", "failed"), /holds no numbers/);
  assert.match(
    await pick("list.txt", "2, 4 4\n4 5 5 7 9\n"),
    /^count +8\nsum +40\nmin +2\nmax +9\nmean +5\nstd +(2|2\.00000\d+|1\.99999\d+)\ncheck +passed/,
  );
  const values = Float32Array.from({ length: 300_001 }, (_, i) => ((i * 7919) % 101) - 49);
  const sum = values.reduce((total, value) => total + value);
  assert.match(
    await pick("values.bin", values.buffer),
    new RegExp(`^count +300001\nsum +${sum}\nmin +-49\nmax +51\n.*check +passed`, "s"),
  );
}

// Runs in the page, and makes it one of Chrome before 144, which has subgroups but does not number them.
function hideSubgroupIds() {
  const { has } = WGSLLanguageFeatures.prototype;
  WGSLLanguageFeatures.prototype.has = function (name) {
    return name !== "subgroup_id" && has.call(this, name);
  };
}

// Runs in the page. Notes the built-ins of every shader.
function noteBuiltIns() {
  const { createShaderModule } = GPUDevice.prototype;
  window.builtIns = new Set();
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    for (const [, name] of descriptor.code.matchAll(/@builtin\((\w+)\)/g)) window.builtIns.add(name);
    return createShaderModule.call(this, descriptor);
  };
}

async function numbersSubgroupsOnlyIfItMay(page) {
  await page.addInitScript(noteBuiltIns);
  for (const isOld of [false, true]) {
    if (isOld) await page.addInitScript(hideSubgroupIds);
    await page.reload();
    await settled(page, "adapter");
    await reducesFiles(page);
    const names = ["subgroup_size", "subgroup_id", "num_subgroups"];
    const used = await page.evaluate((names) => names.map((name) => window.builtIns.has(name)), names);
    assert.deepEqual(used, [true, !isOld, !isOld]);
  }
}

// Runs in the page. Gives what the browser says of the shaders, warnings included.
async function complaintsAbout(shaders) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ["subgroups"] });
  const complaints = [];
  for (const [name, source] of shaders) {
    const code = source.includes("@builtin(subgroup") ? `enable subgroups; ${source}` : source;
    const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
    const line = (number) => code.split("\n")[number - 1]?.trim();
    complaints.push(...messages.map(({ lineNum, message }) => `${name}:${lineNum}: ${message}\n    ${line(lineNum)}`));
  }
  device.destroy();
  return complaints;
}

async function validatesShaders(page) {
  // Native validation lets this one through.
  const divergent = `@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
    if i == 0u { workgroupBarrier(); }
  }`;
  assert.match((await page.evaluate(complaintsAbout, [["divergent", divergent]])).join(), /uniform control flow/);

  const read = (name) => [name, fs.readFileSync(path.join(shaderDirectory, name), "utf8")];
  const shaders = fs.readdirSync(shaderDirectory).map(read);
  assert.ok(shaders.length > 0, `there are no shaders in ${shaderDirectory}`);
  const complaints = await page.evaluate(complaintsAbout, shaders);
  assert.ok(complaints.length === 0, `Chromium objects:\n${complaints.join("\n")}`);
  console.log(`${shaders.length} shaders pass Chromium's validation`);
}

async function conforms(page) {
  await page.click("#verify");
  try {
    await settled(page, "verdict");
  } finally {
    console.log(await page.textContent("#report"));
    await page.screenshot({ path: screenshot, fullPage: true });
  }
}

async function main() {
  const server = http.createServer(serve).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const args = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--disable-gpu-watchdog"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    // A panic leaves its promise pending for ever.
    const crash = new Promise((_, reject) => page.on("pageerror", reject));
    const steps = async () => {
      await page.goto(`http://127.0.0.1:${server.address().port}/`);
      console.log(await settled(page, "adapter"));
      await validatesShaders(page);
      page.on("console", (message) => console.error(`console: ${message.text()}`));
      await conforms(page);
      await numbersSubgroupsOnlyIfItMay(page);
    };
    await Promise.race([steps(), crash]);
  } finally {
    await browser.close();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
