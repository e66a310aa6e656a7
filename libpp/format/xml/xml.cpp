// libxml2 writes the skeleton of the document and every element that holds a name. The elements that hold
// only numbers are nearly all of a large report, and are appended directly, which is several times faster.
// The skeleton is written first, with gaps; threads then fill the gaps, a piece at a time.
#include "libpp/format/xml/xml.h"

#include "libpp/format/xml/xml_tree.h"
#include "libpp/report/order.h"
#include "libutil++/prefetch.h"

#include <bit>

namespace opsift {
namespace {

constexpr size_t elements_a_piece = 1024;

using element_writer = std::function<void(size_t index, text_buffer&, xml_writer&)>;

// Some of the skeleton, and the elements that follow it.
struct piece {
    size_t skeleton_end;
    element_writer write;
    size_t first, end;
};

class xml_document {
public:
    xml_document(const report& built, const format_options& options)
        : built_(built), options_(options), tree_(lay_out_tree(built, options.pool)) {
        for (const symbol_id id : tree_.listed)
            if (built.symbols[id].address >> 32 != 0)
                address_digits_ = 16;
        for (const measure& summed : built.measures)
            times_of_counts_.add(time_of_count(built, summed));
    }

    void write(output& out) {
        for (const std::string& name : write_xml_setup(built_, options_, skeleton_writer_)) {
            detail_count_tags_.add("<count class=\"" + name + "\">\n");
            count_tags_.add(name.empty() ? "<count>\n" : "<count class=\"" + name + "\">\n");
        }
        if (tree_.has_threads)
            plan_processes();
        else
            plan_binaries();
        plan_table("symboltable", tree_.listed, &xml_document::write_symbol_data);
        if (built_.details) {
            plan_table("detailtable", tree_.by_id, &xml_document::write_details);
            plan_table("bytestable", tree_.listed, &xml_document::write_bytes);
        }
        skeleton_writer_.close();
        pieces_.push_back({skeleton_.size(), nullptr, 0, 0});

        const std::vector<size_t> firsts = group_pieces();
        out.write_chunks(options_.pool, firsts.size() - 1, [&](size_t chunk, text_buffer& text) {
            xml_writer xml(text);
            for (size_t index = firsts[chunk]; index < firsts[chunk + 1]; ++index) {
                const piece& next = pieces_[index];
                const size_t skeleton_start = index == 0 ? 0 : pieces_[index - 1].skeleton_end;
                text << skeleton_.view().substr(skeleton_start, next.skeleton_end - skeleton_start);
                for (size_t at = next.first; at < next.end; ++at)
                    next.write(at, text, xml);
            }
        });
    }

private:
    // Where each thread's task starts, and the end. With many threads in a profile, most pieces are tiny.
    std::vector<size_t> group_pieces() const {
        std::vector<size_t> firsts{0};
        size_t elements = 0;
        for (size_t index = 0; index < pieces_.size(); ++index) {
            elements += pieces_[index].end - pieces_[index].first;
            if (elements >= elements_a_piece || index + 1 == pieces_.size()) {
                firsts.push_back(index + 1);
                elements = 0;
            }
        }
        return firsts;
    }

    void leave_gap(size_t count, const element_writer& write_element) {
        for (size_t first = 0; first < count; first += elements_a_piece)
            pieces_.push_back(
                {skeleton_.size(), write_element, first, std::min(count, first + elements_a_piece)});
    }

    void plan_binaries() {
        for (const xml_branch& binary : tree_.branches) {
            skeleton_writer_.start("binary").attribute("name", built_.image_of(binary.app).name).open();
            plan_modules(binary);
            skeleton_writer_.close();
        }
    }

    void plan_processes() {
        const auto class_of = [&](const xml_branch& thread) { return built_.classes[thread.classes.first]; };
        const auto id_text = [](i32 id) { return std::to_string(id == all ? 0 : id); };
        const std::vector<xml_branch>& threads = tree_.branches;
        for (auto first = threads.begin(), last = first; first != threads.end(); first = last) {
            const i32 tgid = class_of(*first).tgid;
            skeleton_writer_.start("process").attribute("pid", id_text(tgid));
            skeleton_writer_.attribute("name", built_.image_of(first->app).name).open();
            // A process repeats its threads' counts and does not add them up, only to match OProfile.
            for (; last != threads.end() && class_of(*last).tgid == tgid; ++last)
                write_counts(skeleton_, last->counts);
            for (const xml_branch& thread : std::span(first, last)) {
                const i32 tid = class_of(thread).tid;
                skeleton_writer_.start("thread").attribute("tid", id_text(tid == all ? tgid : tid)).open();
                write_counts(skeleton_, thread.counts);
                plan_modules(thread);
                skeleton_writer_.close();
            }
            skeleton_writer_.close();
        }
    }

    void plan_modules(const xml_branch& branch) {
        for (const xml_module& module : branch.modules) {
            if (!module.is_own)
                skeleton_writer_.start("module").attribute("name", built_.image_of(module.image).name).open();
            write_counts(skeleton_, module.counts);
            leave_gap(module.symbols.count,
                      [this, &branch, &module](size_t index, text_buffer& text, xml_writer& xml) {
                          write_symbol(branch, module, module.symbols.first + index, text, xml);
                      });
            if (!module.is_own)
                skeleton_writer_.close();
        }
    }

    void plan_table(const char* name, const std::vector<symbol_id>& symbols,
                    void (xml_document::*write_entry)(symbol_id, text_buffer&, xml_writer&) const) {
        skeleton_writer_.start(name).open();
        leave_gap(symbols.size(),
                  [this, &symbols, write_entry](size_t index, text_buffer& text, xml_writer& xml) {
                      if (index + 8 < symbols.size()) {
                          prefetch(std::span(&built_.symbols[symbols[index + 8]], 1));
                          prefetch(built_.symbols[symbols[index + 4]].name);
                      }
                      (this->*write_entry)(symbols[index], text, xml);
                  });
        skeleton_writer_.close();
    }

    void write_count(text_buffer& text, std::string_view tag, const class_cost& entry) const {
        const u64 unit = times_of_counts_[built_.classes[entry.of].measure];
        (text << tag).decimal(unit == 0 ? entry.value.samples : (entry.value.period + unit / 2) / unit);
        text << "</count>\n";
    }

    void write_counts(text_buffer& text, std::span<const class_cost> counts) const {
        for (const class_cost& entry : counts)
            write_count(text, count_tags_[entry.of], entry);
    }

    void start_symbol(text_buffer& text, const row& entry) const {
        (text << "<symbol idref=\"").decimal(tree_.ids[entry.symbol]);
    }

    void write_symbol(const xml_branch& branch, const xml_module& module, size_t index, text_buffer& text,
                      xml_writer& xml) const {
        if (index + 8 < branch.symbols.size()) {
            __builtin_prefetch(&built_.rows[branch.symbols[index + 8].row]);
            __builtin_prefetch(built_.costs.data() + branch.symbols[index + 8].costs.first);
        }
        const xml_symbol& element = branch.symbols[index];
        const row& entry = built_.rows[element.row];
        start_symbol(text, entry);
        if (element.detail_count != 0) {
            (text << "\" detaillo=\"").decimal(element.first_detail);
            (text << "\" detailhi=\"").decimal(element.first_detail + element.detail_count - 1);
        }
        text << "\">\n";
        if (built_.graph) {
            write_arcs(built_.calls_of(entry).callers, branch, module, text << "<callers>\n", xml);
            write_arcs(built_.calls_of(entry).callees, branch, module, text << "</callers>\n<callees>\n",
                       xml);
            text << "</callees>\n";
        }
        write_counts(text, built_[element.costs]);
        text << "</symbol>\n";
    }

    void write_arcs(stretch<arc> list, const xml_branch& branch, const xml_module& module, text_buffer& text,
                    xml_writer& xml) const {
        for (const arc& link : built_[list]) {
            const row& other = built_.rows[link.row];
            if (!module.is_own)
                xml.start("module").attribute("name", built_.image_of(other.image).name).open();
            start_symbol(text, other);
            text << (link.is_self ? "\" self=\"true\">\n" : "\">\n");
            write_counts(text, branch.classes.select(built_[link.costs]));
            text << "</symbol>\n";
            if (!module.is_own)
                xml.close();
        }
    }

    // The schema wants whole bytes.
    void write_address(text_buffer& text, u64 address) const {
        text.hex(address,
                 std::max(address_digits_, static_cast<size_t>(std::bit_width(address) + 7) / 8 * 2));
    }

    void write_symbol_data(symbol_id id, text_buffer& /*text*/, xml_writer& xml) const {
        const symbol& entry = built_.symbols[id];
        xml.start("symboldata").attribute("id", tree_.ids[id]).attribute("name", listed_name(built_, entry));
        if (entry.start.file)
            xml.attribute("file", *entry.start.file).attribute("line", entry.start.line);
        text_buffer address;
        write_address(address, entry.address);
        xml.attribute("startingaddr", address.view()).close();
    }

    void write_details(symbol_id id, text_buffer& text, xml_writer& xml) const {
        (text << "<symboldetails id=\"").decimal(tree_.ids[id]);
        text << "\">\n";
        u64 number = 0;
        for (const auto& [branch, element] : tree_.places[tree_.ids[id]])
            for (const detail& sampled : built_.details_of(built_.rows[element->row]))
                for (const class_cost& entry : branch->classes.select(built_[sampled.costs]))
                    write_detail(built_.symbols[id], number++, sampled, entry, text, xml);
        text << "</symboldetails>\n";
    }

    void write_detail(const symbol& owner, u64 number, const detail& sampled, const class_cost& entry,
                      text_buffer& text, xml_writer& xml) const {
        if (sampled.line.file && owner.start.file && *sampled.line.file != *owner.start.file) {
            text_buffer address;
            write_address(address, sampled.address);
            xml.start("detaildata").attribute("id", number).attribute("vmaoffset", address.view());
            xml.attribute("file", *sampled.line.file).attribute("line", sampled.line.line).open();
            write_count(text, detail_count_tags_[entry.of], entry);
            xml.close();
            return;
        }
        (text << "<detaildata id=\"").decimal(number);
        write_address(text << "\" vmaoffset=\"", sampled.address);
        if (sampled.line.file)
            (text << "\" line=\"").decimal(sampled.line.line);
        write_count(text << "\">\n", detail_count_tags_[entry.of], entry);
        text << "</detaildata>\n";
    }

    void write_bytes(symbol_id id, text_buffer& text, xml_writer& /*xml*/) const {
        if ((*built_.code)[id].empty())
            return;
        (text << "<bytes id=\"").decimal(tree_.ids[id]);
        text << "\">\n";
        constexpr std::string_view digits = "0123456789ABCDEF";
        for (const char byte : (*built_.code)[id])
            text << digits[static_cast<u8>(byte) >> 4] << digits[byte & 15];
        text << "</bytes>\n";
    }

    const report& built_;
    const format_options& options_;
    xml_tree tree_;
    size_t address_digits_ = 8;
    id_vector<class_id, std::string> count_tags_;
    id_vector<class_id, std::string> detail_count_tags_;
    id_vector<measure_id, u64> times_of_counts_;
    text_buffer skeleton_;
    xml_writer skeleton_writer_{skeleton_};
    std::vector<piece> pieces_;
};

} // namespace

void write_xml(const report& built, const format_options& options, output& out) {
    xml_document(built, options).write(out);
}

} // namespace opsift
