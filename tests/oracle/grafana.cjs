// Runs cases through one version of @grafana/data: a JSON list on stdin, a list of answers on stdout.
// Usage: node grafana.cjs FOLDER_WITH_NODE_MODULES
const fs = require('fs');
const path = require('path');
const load = require('module').createRequire(path.resolve(process.argv[2], 'index.js'));

// The package expects a browser. This toggle is on in every Grafana since 10.0.
const { window } = new (load('jsdom').JSDOM)('', { url: 'http://localhost/' });
window.matchMedia = () => ({ matches: false, addListener() {}, removeListener() {} });
window.grafanaBootData = { settings: { featureToggles: { dataplaneFrontendFallback: true } } };
for (const name of ['window', 'document', 'navigator', 'localStorage', 'HTMLElement', 'Element']) {
  Object.defineProperty(globalThis, name, { value: name === 'window' ? window : window[name], configurable: true });
}
console.warn = console.error = console.info = console.log = () => {};

const grafana = load('@grafana/data');
const [major, minor] = load('@grafana/data/package.json').version.split('.').map(Number);
const loadsLazily = major > 13 || (major === 13 && minor >= 1);
grafana.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(grafana.standardTransformers))].map((transformer) => ({
    id: transformer.id,
    name: transformer.id,
    aliasIds: transformer.aliasIds,
    transformation: loadsLazily ? async () => transformer : transformer,
  }))
);
const fieldConfigRegistry = new grafana.FieldConfigOptionsRegistry(() => [
  {
    id: 'displayName',
    name: 'displayName',
    path: 'displayName',
    process: grafana.displayNameOverrideProcessor,
    shouldApply: () => true,
  },
]);
const theme = grafana.createTheme();
const replaceVariables = (text) => text;

// JSON has no NaN or infinity, so they travel as {"number": "NaN"}.
const revive = (_, value) => (typeof value?.number === 'string' ? Number(value.number) : value);
const pack = (_, value) => (typeof value === 'number' && !Number.isFinite(value) ? { number: `${value}` } : value);

async function answer({ frames, transformations, overrides }) {
  const transformed = await new Promise((next, error) =>
    grafana.transformDataFrame(transformations, frames).subscribe({ next, error, complete: () => error('no result') })
  );
  // reduce can leave a column short, which a table shows as blanks; filterByValue can miscount a frame.
  const reduces = transformations.some(({ id }) => id === 'reduce');
  const rows = (frame) => (reduces ? frame.length : (frame.fields[0].values?.length ?? 0));
  const data = transformed.map((frame) => ({
    ...frame,
    fields: frame.fields.map((field) => ({
      ...field,
      values: Array.from({ length: rows(frame) }, (_, row) => field.values[row]),
    })),
  }));
  const fieldConfig = { defaults: {}, overrides };
  const shown = grafana.applyFieldOverrides({ data, fieldConfig, fieldConfigRegistry, replaceVariables, theme });
  return shown.map((frame) =>
    frame.fields.map((field) => [grafana.getFieldDisplayName(field, frame, shown), field.values])
  );
}

(async () => {
  const answers = [];
  for (const one of JSON.parse(fs.readFileSync(0, 'utf8'), revive)) {
    answers.push(await answer(one).catch((error) => ({ error: String(error) })));
  }
  process.stdout.write(JSON.stringify(answers, pack), () => process.exit(0));
})();
