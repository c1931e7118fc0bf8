// Works out the masks that drawn_rule.h sweeps with. It is the same for every rule, so it is compiled once.
#include <fstream>

#include "drawn_rule.h"

struct Board {
    int width, length, wraps_x, wraps_y;
    std::vector<int> targets;
    struct Cell { int x, y, clue, weight; };
    // The cells are in the order of the sweep, without the holes.
    std::vector<Cell> cells;

    Board(const char* path, int sums) : targets(sums) {
        std::ifstream file(path);
        file >> width >> length >> wraps_x >> wraps_y;
        for (int& target : targets) file >> target;
        for (Cell cell; file >> cell.x >> cell.y >> cell.clue >> cell.weight;) cells.push_back(cell);
        if (width > length) std::stable_sort(cells.begin(), cells.end(), [](Cell a, Cell b) { return a.x < b.x; });
        indices.assign(width * length, -1);
        for (size_t i = 0; i < cells.size(); i++) indices[cells[i].y * width + cells[i].x] = i;
    }

    // Lists the cells of a shape that is laid on a cell, leaving out the holes and the outside.
    std::vector<int> under(const Shape& shape, int anchor) const {
        std::vector<int> found;
        for (auto [dx, dy] : shape) {
            int x = cells[anchor].x + dx, y = cells[anchor].y + dy;
            if (wraps_x) x = (x + width) % width;
            if (wraps_y) y = (y + length) % length;
            if (0 <= x && x < width && 0 <= y && y < length && indices[y * width + x] >= 0) found.push_back(indices[y * width + x]);
        }
        return found;
    }

private:
    std::vector<int> indices;
};

template <class State>
class Layout {
public:
    std::vector<Step<State>> steps;
    bool fits = true;

    Layout(const Rule& rule, const Board& board) : steps(board.cells.size()), rule(rule), board(board) {
        rule.tiles.empty() ? add_values() : add_tiles();
        for (size_t i = 0; i < rule.sums.size(); i++) add_sum(rule.sums[i], board.targets[i]);
    }

private:
    using Move = typename Step<State>::Move;
    using Test = typename Step<State>::Test;
    using Ban = typename Step<State>::Ban;
    using Counter = typename Step<State>::Counter;

    const Rule& rule;
    const Board& board;
    const int size = board.cells.size(), value_bits = bits_for(rule.values);

    // Finds bits of the state that are free from one step to another, and returns their shift.
    int reserve(int bits, int first, int last) {
        State busy = 0;
        for (int i = first; i <= last; i++) busy |= steps[i].busy;
        for (int shift = 0; shift + bits <= int(8 * sizeof(State)); shift++) {
            const State field = State((1 << bits) - 1) << shift;
            if (busy & field) continue;
            for (int i = first; i <= last; i++) steps[i].busy |= field;
            steps[last].dropped |= field;
            return shift;
        }
        fits = false;
        return 0;
    }

    void add_values() {
        std::vector<int> last_use(size), shifts(size);
        auto for_each_test = [&](auto on_requirement, auto on_picture) {
            for (int i = 0; i < size; i++) {
                for (size_t r = 0; r < rule.requirements.size(); r++)
                    if (!rule.requirements[r].only_at_clues || board.cells[i].clue >= 0)
                        on_requirement(r, i, board.under(rule.requirements[r].hood, i));
                for (const Picture& picture : rule.pictures)
                    if (auto cells = board.under(picture.shape, i); cells.size() == picture.shape.size()) on_picture(picture, cells);
            }
        };
        // Keeps the cells until the last of them is known, and returns that step.
        auto keep = [&](const std::vector<int>& cells) {
            const int last = cells.empty() ? 0 : *std::max_element(cells.begin(), cells.end());
            for (int cell : cells) last_use[cell] = std::max(last_use[cell], last);
            return last;
        };
        auto keep_for = [&](int r, int own, std::vector<int> cells) {
            if (rule.requirements[r].reads_own_value) cells.push_back(own);
            return keep(cells);
        };
        for_each_test(keep_for, [&](const Picture&, const std::vector<int>& cells) { keep(cells); });
        for (int i = 0; i < size; i++) {
            shifts[i] = reserve(value_bits, i, std::max(i, last_use[i]));
            for (int value = 0; value < rule.values; value++)
                steps[i].moves.push_back({0, State(value) << shifts[i], value, rule.scores[value] * board.cells[i].weight});
        }
        auto add_test = [&](int r, int own, const std::vector<int>& cells) {
            Test test{0, r, shifts[own], board.cells[own].clue};
            for (int cell : cells) test.hood |= State(1) << shifts[cell];
            steps[keep_for(r, own, cells)].tests.push_back(test);
        };
        auto add_ban = [&](const Picture& picture, const std::vector<int>& cells) {
            Ban ban{0, 0};
            for (size_t i = 0; i < cells.size(); i++)
                ban.mask |= State((1 << value_bits) - 1) << shifts[cells[i]], ban.pattern |= State(picture.values[i]) << shifts[cells[i]];
            steps[keep(cells)].bans.push_back(ban);
        };
        for_each_test(add_test, add_ban);
    }

    void add_tiles() {
        std::vector<std::vector<std::pair<int, std::vector<int>>>> starting(size);
        for (int i = 0; i < size; i++)
            for (const Tile& tile : rule.tiles)
                if (auto cells = board.under(tile.shape, i); cells.size() == tile.shape.size())
                    starting[*std::min_element(cells.begin(), cells.end())].push_back({tile.value, cells});
        for (int i = 0; i < size; i++)
            for (auto& [value, cells] : starting[i]) {
                Move move{0, 0, value, 0};
                for (int cell : cells) {
                    move.score += rule.scores[value] * board.cells[cell].weight;
                    if (cell == i) continue;
                    if (!steps[cell].covered) steps[cell].covered = State(1) << reserve(1, i, cell);
                    move.adds = move.covers |= steps[cell].covered;
                }
                steps[i].moves.push_back(move);
            }
    }

    void add_sum(const Sum& sum, int target) {
        std::vector<std::vector<int>> groups(std::max(board.width, board.length));
        for (int i = 0; i < size; i++) groups[sum.group == ROW ? board.cells[i].y : sum.group == COLUMN ? board.cells[i].x : 0].push_back(i);
        const int most_gain = *std::max_element(sum.gains.begin(), sum.gains.end());
        int cells_per_gain = rule.tiles.empty() ? 1 : size;
        for (const Tile& tile : rule.tiles)
            if (sum.gains[tile.value]) cells_per_gain = std::min<int>(cells_per_gain, tile.shape.size());
        const int most = sum.relation == MODULO ? sum.modulus - 1 : target, bits = 32 - __builtin_clz(most + most_gain);
        for (const auto& group : groups) {
            if (group.empty()) continue;
            const int shift = reserve(bits, group.front(), group.back());
            int cells_left = group.size();
            for (int i : group) {
                const int gap = std::max(0, target - --cells_left / cells_per_gain * most_gain);
                Counter counter{shift, (1 << bits) - 1, 0, most, 0, sum.modulus};
                if (sum.relation == EXACTLY) counter.least = gap;
                if (sum.relation == AT_MOST) counter.safe = gap;
                if (sum.relation == MODULO && !cells_left) counter.least = counter.most = target;
                steps[i].counters.push_back(counter);
                for (Move& move : steps[i].moves) move.adds += State(sum.gains[move.value]) << shift;
            }
        }
    }
};

template <class State>
std::vector<Step<State>> lay_out(const Rule& rule, const char* board_path) {
    const Board board(board_path, rule.sums.size());
    Layout<State> layout(rule, board);
    if (!layout.fits) return {};
    return std::move(layout.steps);
}

template std::vector<Step<uint64_t>> lay_out(const Rule&, const char*);
template std::vector<Step<unsigned __int128>> lay_out(const Rule&, const char*);
