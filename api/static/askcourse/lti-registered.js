// Hands back to the LMS, which then shows its own last step.
document.querySelector("button").addEventListener("click", () => {
  (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
