// A student's record, and which question it calls for next. docs/quizzes.md gives the format.

const MASTERED = 2; // right answers running
const WAITS = [2, 10, 30, 80]; // answers until a question is due again, by its streak

const blankProgress = () => ({ format: 1, turn: 0, hidden: [], questions: {} });

function parseProgress(text) {
  const data = JSON.parse(text);
  const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
  const isRecord = (record) => ["tries", "streak", "due"].every((field) => isCount(record?.[field]));
  if (data?.format !== 1) throw new Error("not format 1");
  const isWhole = isCount(data.turn) && Array.isArray(data.hidden) && data.hidden.every(isCount)
    && data.questions instanceof Object && !Array.isArray(data.questions) && Object.values(data.questions).every(isRecord);
  if (!isWhole) throw new Error("damaged");
  return data;
}

function recordOf(progress, id) {
  return Object.hasOwn(progress.questions, id) ? progress.questions[id] : { tries: 0, streak: 0, due: 0 };
}

function noteAnswer(progress, id, right) {
  const before = recordOf(progress, id);
  const streak = right ? before.streak + 1 : 0;
  progress.turn += 1;
  progress.questions[id] = { tries: before.tries + 1, streak, due: progress.turn + (WAITS[streak] ?? WAITS.at(-1)) };
}

// Each question keeps its longer streak, with that streak's wait (the shorter, if they tie), and its
// most tries. So neither the order of imports nor a repeated one matters, but for the chosen chapters.
function mergeProgress(progress, other) {
  const turn = Math.max(progress.turn, other.turn);
  const records = [progress, other].flatMap((side) =>
    Object.entries(side.questions).map(([id, { tries, streak, due }]) => [id, { tries, streak, due: due + turn - side.turn }]),
  );
  const merged = new Map();
  for (const [id, record] of records) {
    const rivals = [record, merged.get(id) ?? record].sort((a, b) => b.streak - a.streak || a.due - b.due);
    merged.set(id, { ...rivals[0], tries: Math.max(...rivals.map(({ tries }) => tries)) });
  }
  Object.assign(progress, { turn, hidden: other.hidden, questions: Object.fromEntries(merged) });
}

function shuffled(items) {
  return [...items].map((item) => [Math.random(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

// A missed question that is due comes first, then new ones, then whichever is due soonest.
function nextId(progress, ids) {
  const urgency = (id) => {
    const { tries, streak, due } = recordOf(progress, id);
    return tries && !streak && due <= progress.turn ? -1 / (due + 1) : due;
  };
  return shuffled(ids).sort((a, b) => urgency(a) - urgency(b))[0];
}
