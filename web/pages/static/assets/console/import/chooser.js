// The place to drop or choose a file of results.

import { element } from "../../ui/dom.js";
import { field } from "../../ui/form.js";

/** @param {(file: File) => void} onChoose */
export function fileChooser(onChoose) {
  const picker = element("input", { type: "file", accept: ".xlsx,.csv,.tsv,.txt" });
  const hint = "An Excel workbook or a CSV file, as you saved it. Nothing changes until you confirm.";
  const zone = element("div", { class: "drop" }, field("Drop a file here, or choose one", picker, hint));

  picker.onchange = () => {
    const file = picker.files?.[0];
    picker.value = ""; // Otherwise the browser would not report the same file when it is chosen again.
    if (file) onChoose(file);
  };
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const file = event.dataTransfer?.files[0];
    if (file) onChoose(file);
  };
  return zone;
}
