// Numbers, dates and names as people say them.

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

export const shortDate = (moment) => new Date(moment).toLocaleDateString([], { day: "numeric", month: "short" });

export const clockTime = (moment) => new Date(moment).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

/** Say how far off an exam is, in calendar days; null if there is none ahead. */
export function countdown(exam) {
  if (!exam || new Date(exam) < Date.now()) return null;
  const midnight = (moment) => new Date(moment).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(exam) - midnight(Date.now())) / 864e5);
  return ["Exam today", "Exam tomorrow"][days] ?? `Exam in ${days} days`;
}

export const FORMATS = {
  true_false: { name: "True or false", instruction: "Do these match?" },
  choice: { name: "Multiple choice", instruction: "Choose the answer" },
  choice_none: { name: "Multiple choice with “none of the above”", instruction: "Choose the answer, if it is there" },
  recall: { name: "Typed answer", instruction: "Type the answer" },
  self_graded: { name: "Flashcard that you grade yourself", instruction: "Think of the answer" },
};
