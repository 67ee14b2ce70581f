// The webcam: opening it, and recording a clip while prompting the person.

const PICTURE = { facingMode: "user", width: { ideal: 640 }, height: { ideal: 480 } };

// The service looks at about a frame a second, and a key frame decodes without its neighbours.
// A browser that does not know the option ignores it.
const RECORDING = { videoKeyFrameIntervalDuration: 1000, videoBitsPerSecond: 2_000_000 };

const REMEDIES = {
  NotAllowedError: "The camera is blocked. Allow it in the browser's site settings.",
  NotFoundError: "No camera was found. Choose a file instead.",
  NotReadableError: "The camera cannot be read. Close any other program that uses it.",
};

export async function openCamera() {
  if (!isSecureContext) {
    throw new Error("Browsers allow the camera only over HTTPS or on localhost. Choose a file.");
  }
  try {
    return await navigator.mediaDevices.getUserMedia({ video: PICTURE });
  } catch (error) {
    throw new Error(REMEDIES[error.name] ?? error.message);
  }
}

export function closeCamera(stream) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}

/** Records for as long as `prompts` last, and calls `show` as each begins. */
export async function record(stream, prompts, show) {
  const recorder = new MediaRecorder(stream, RECORDING);
  const finished = new Promise((resolve) => (recorder.ondataavailable = resolve));
  recorder.start();
  for (const prompt of prompts) {
    show(prompt);
    await new Promise((resolve) => setTimeout(resolve, prompt.seconds * 1000));
    if (!stream.active) throw new Error("The camera stopped during the recording. Try again.");
  }
  recorder.stop();
  const { data } = await finished;
  return new File([data], "Camera recording", { type: data.type });
}
