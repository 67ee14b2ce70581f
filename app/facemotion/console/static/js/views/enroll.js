// Enrolling a person, or adding a clip to one who is enrolled.

import { captureNotes, verdict } from "../answers.js";
import { Capture } from "../capture.js";
import { fill, h } from "../dom.js";
import { field, form, heading, notice } from "../widgets.js";

const PROMPTS = [
  { text: "Look at the camera", seconds: 1.5 },
  { text: "Turn slowly to your left", seconds: 1.5 },
  { text: "Now slowly to your right", seconds: 2 },
  { text: "And back to the camera", seconds: 1 },
];

// The refusals that a key that may manage can overrule.
const GUARDS = {
  duplicate_face: {
    override: "allow_duplicate",
    reason: (problem) => `This face is already enrolled as “${problem.subject_id}”.`,
    label: "They are different people: enroll anyway",
  },
  face_mismatch: {
    override: "allow_mismatch",
    reason: () => "This is not the face that the subject was enrolled with. Check the id.",
    label: "It is the same person: add the clip anyway",
  },
};

export function enrollView(session, signal) {
  const outlet = h("div.stack", { "aria-live": "polite" });
  const overrides = h("div.stack");
  const text = (name, more) => h("input", { name, maxlength: 200, autocomplete: "off", ...more });
  const id = text("id", { required: true, autocapitalize: "off", oninput: () => fill(overrides) });
  let idempotencyKey;

  const capture = new Capture(session, signal, PROMPTS, () => {
    fill(outlet);
    fill(overrides);
    idempotencyKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
  });

  async function submit(data) {
    const { id: subjectId, ...fields } = Object.fromEntries(data);
    const address = `${session.subjectPath(subjectId.trim())}/enrollments`;
    const headers = { "Idempotency-Key": idempotencyKey };
    try {
      finish(await capture.send(address, outlet, { fields, headers }), fields.name);
    } catch (problem) {
      if (!(problem.code in GUARDS && session.may("manage"))) throw problem;
      offerOverride(GUARDS[problem.code], problem);
    }
  }

  function finish(enrollment, name) {
    details.reset();
    capture.clear();
    fill(overrides);
    const who = h("bdi", {}, name || enrollment.subject_id);
    fill(
      outlet,
      verdict("match", ["Enrolled ", who], "Face crops are kept, encrypted. The video is not."),
      captureNotes(session, enrollment, enrollment.profile),
    );
    outlet.scrollIntoView({ block: "nearest" });
  }

  function offerOverride({ override, reason, label }, problem) {
    fill(outlet, notice("error", reason(problem)));
    if (details.elements[override]) return;
    overrides.append(h("label.check", {}, h("input", { type: "checkbox", name: override }), label));
  }

  const details = form(
    submit,
    outlet,
    field("Subject id", id, "a known id gains another clip"),
    field("Name", text("name"), "optional"),
    field("Consent", text("consent", { maxlength: 2000 }), "optional: how and when it was given"),
    overrides,
    h("button.primary", {}, "Enroll"),
    outlet,
  );
  return [
    heading("Enroll", "Add a person from a short clip in which they turn their head."),
    h("div.workbench", {}, capture.element, h("section.card", {}, details)),
  ];
}
