import "./controls.js";
import "./pairs.js";
import "./dialog.js";
import "./downloads.js";
import "./forms.js";
import "./selection.js";
import { notifyShown } from "./navigation.js";

notifyShown();
