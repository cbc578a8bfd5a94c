import "./controls.js";
import "./deck.js";
import "./dialog.js";
import "./downloads.js";
import "./forms.js";
import "./selection.js";
import { announce } from "./visits.js";

announce();
