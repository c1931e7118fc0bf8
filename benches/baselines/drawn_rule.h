// The plain cell-by-cell DP for a rule that drawn/plain.py writes out. It sweeps along the longer side, on one thread.
// The state packs the raw values of the cells that a test still needs, the covered cells ahead, and the running totals.
#pragma once
#include <cstdlib>

#include "state_table.h"

using Shape = std::vector<std::pair<int, int>>;
struct Requirement { Shape hood; bool reads_own_value, only_at_clues; };
struct Picture { Shape shape; std::vector<int> values; };
struct Tile { Shape shape; int value; };
enum Group { BOARD, ROW, COLUMN };
enum Relation { EXACTLY, AT_MOST, MODULO };
// A cell, or a whole tile, adds the gain of its value.
struct Sum { std::vector<int> gains; Group group; Relation relation; int modulus; };

struct Rule {
    int values;
    std::vector<Requirement> requirements;
    std::vector<Picture> pictures;
    std::vector<Tile> tiles;
    std::vector<Sum> sums;
    std::vector<int> scores;
};

// This is all that happens at one cell. If the cell is already covered, no move is made.
template <class State>
struct Step {
    struct Move { State covers, adds; int value, score; };
    struct Test { State hood; int requirement, own_shift, clue; };
    struct Ban { State mask, pattern; };
    // A total must lie from `least` to `most`. One below `safe` can no longer fail, and is raised to it.
    struct Counter { int shift, mask, least, most, safe, modulus; };

    State covered = 0, dropped = 0, busy = 0;
    std::vector<Move> moves;
    std::vector<Test> tests;
    std::vector<Ban> bans;
    std::vector<Counter> counters;
};

// Lays out a step for each cell of the board in the file. There are none if the state does not fit its type.
template <class State>
std::vector<Step<State>> lay_out(const Rule& rule, const char* board_path);

constexpr int TOO_LARGE = 3;
constexpr size_t MOST_STATES = 1 << 22;

constexpr int bits_for(int values) { return values > 2 ? 2 : 1; }
inline int ones(uint64_t bits) { return __builtin_popcountll(bits); }
inline int ones(unsigned __int128 bits) { return ones(uint64_t(bits)) + ones(uint64_t(bits >> 64)); }

template <class Code, class State>
bool allowed(const Step<State>& step, State& state) {
    constexpr int BITS = bits_for(Code::VALUES);
    if constexpr (Code::HAS_PICTURES)
        for (const auto& ban : step.bans)
            if ((state & ban.mask) == ban.pattern) return false;
    if constexpr (Code::HAS_REQUIREMENTS)
        for (const auto& test : step.tests) {
            auto count = [&](int value) {
                const State low = state ^ (State(value & 1) - 1), high = state ^ (State(value >> 1) - 1);
                return ones(test.hood & (BITS == 1 ? low : low & high >> 1));
            };
            if (!Code::holds(test.requirement, int(state >> test.own_shift) & ((1 << BITS) - 1), test.clue, count)) return false;
        }
    if constexpr (Code::HAS_SUMS)
        for (const auto& counter : step.counters) {
            const int raw = int(state >> counter.shift) & counter.mask;
            int total = std::max(raw, counter.safe);
            while (counter.modulus && total >= counter.modulus) total -= counter.modulus;
            if (total < counter.least || total > counter.most) return false;
            state ^= State(raw ^ total) << counter.shift;
        }
    return true;
}

// Prints the answer and then the work, which is the number of transitions tried plus the number kept.
template <class Code, class State>
int sweep(const std::vector<Step<State>>& steps, uint64_t most_work) {
    StateTable<State, typename Code::Value> now, next;
    now.add(0, {});
    uint64_t work = 0;
    for (const auto& step : steps) {
        next.clear();
        for (auto [state, value] : now.entries) {
            auto go = [&, value = value](State to, int score) {
                work++;
                if (allowed<Code>(step, to)) work++, next.add(to & ~step.dropped, value.scoring(score));
            };
            if (state & step.covered) go(state, 0);
            else
                for (const auto& move : step.moves)
                    if (!(state & move.covers)) go(state + move.adds, move.score);
        }
        std::swap(now, next);
        if (work > most_work || now.entries.size() > MOST_STATES) return TOO_LARGE;
    }
    now.entries.empty() ? Code::Value::print_none() : now.entries[0].value.print();
    printf("%llu\n", (unsigned long long)work);
    return 0;
}

// The arguments are the board's file and the most work allowed. `Code` is the part of the rule that is compiled in.
template <class Code>
int solve(const Rule& rule, char** arguments) {
    const uint64_t most_work = atoll(arguments[2]);
    if (auto steps = lay_out<uint64_t>(rule, arguments[1]); !steps.empty()) return sweep<Code>(steps, most_work);
    if (auto steps = lay_out<unsigned __int128>(rule, arguments[1]); !steps.empty()) return sweep<Code>(steps, most_work);
    return TOO_LARGE;
}
