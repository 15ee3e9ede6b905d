import init, { Device } from "./wgpu_reduce_web.js";

const element = (id) => document.getElementById(id);
let device;

// Shows the text that `work` gives, or why it failed. The controls rest meanwhile.
async function show(id, waiting, work) {
  const set = (state, text) => {
    element(id).textContent = text;
    element(id).dataset.state = state;
    for (const controls of document.querySelectorAll("fieldset")) controls.disabled = !device || state === "working";
  };
  set("working", waiting);
  try {
    set("done", await work());
  } catch (error) {
    set("failed", error.message);
  }
}

async function valuesOf(file) {
  if (/\.(bin|raw)$/i.test(file.name)) {
    if (file.size % 4 !== 0) throw new Error(`${file.name} has ${file.size} bytes; f32 values take 4 each.`);
    return new Float32Array(await file.arrayBuffer());
  }
  // A comma counts as a separator only beside a space: "1,5" could be one number or two.
  const words = (await file.text()).split(/,?\s+/).filter((word) => word !== "");
  const wrong = words.find((word) => Number.isNaN(Number(word)));
  if (wrong !== undefined) {
    throw new Error(`"${wrong.slice(0, 20)}" is not a number; put spaces or line breaks between the numbers.`);
  }
  return Float32Array.from(words, Number);
}

element("file").addEventListener("change", ({ target: { files: [file] } }) => {
  if (!file) return;
  show("summary", "Reducing…", async () => {
    const values = await valuesOf(file);
    if (values.length === 0) throw new Error(`${file.name} holds no numbers; pick another file.`);
    return device.summarize(values);
  });
});

element("verify").addEventListener("click", () =>
  show("verdict", "Checking…", async () => {
    element("report").textContent = "";
    const passed = await device.verify(element("quick").checked, (line) => element("report").append(`${line}\n`));
    if (!passed) throw new Error("Some checks failed.");
    return "Every promise is kept.";
  }),
);

show("adapter", "Opening the GPU…", async () => {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("There is no WebGPU here; turn it on, and load the page from localhost or by HTTPS.");
  await init();
  device = await Device.open();
  const { vendor, architecture, description } = adapter.info;
  return `adapter: ${[vendor, architecture, description].filter(Boolean).join(" ")} [WebGPU]`;
});
