#include "libpp/format/xml/xml_writer.h"

#include "libutil++/error.h"
#include "libutil++/libxml.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

const xmlChar* as_xml(const char* text) {
    return reinterpret_cast<const xmlChar*>(text);
}

void check(int result) {
    if (result < 0)
        fail("libxml2 could not write the report: out of memory");
}

int append(void* text, const char* bytes, int size) {
    try {
        *static_cast<text_buffer*>(text) << std::string_view(bytes, static_cast<size_t>(size));
        return size;
    } catch (const std::bad_alloc&) {
        return -1;
    }
}

xmlTextWriter* make_writer(text_buffer& text) {
    LIBXML(xmlInitParser)();
    xmlOutputBuffer* sink = LIBXML(xmlOutputBufferCreateIO)(append, nullptr, &text, nullptr);
    xmlTextWriter* writer = sink ? LIBXML(xmlNewTextWriter)(sink) : nullptr;
    check(writer ? 0 : -1);
    return writer;
}

} // namespace

xml_writer::xml_writer(text_buffer& text) : writer_(make_writer(text)) {}

xml_writer::~xml_writer() {
    LIBXML(xmlFreeTextWriter)(writer_);
}

void xml_writer::declaration() {
    check(LIBXML(xmlTextWriterStartDocument)(writer_, nullptr, nullptr, nullptr));
}

xml_writer& xml_writer::start(const char* name) {
    check(LIBXML(xmlTextWriterStartElement)(writer_, as_xml(name)));
    return *this;
}

xml_writer& xml_writer::attribute(const char* name, std::string_view value) {
    if (is_plain_ascii(value))
        value_ = value;
    else
        value_ = printable_utf8(value);
    check(LIBXML(xmlTextWriterWriteAttribute)(writer_, as_xml(name), as_xml(value_.c_str())));
    return *this;
}

xml_writer& xml_writer::attribute(const char* name, u64 value) {
    return attribute(name, std::to_string(value));
}

void xml_writer::close() {
    check(LIBXML(xmlTextWriterEndElement)(writer_));
    open(); // which ends the line
}

void xml_writer::open() {
    check(LIBXML(xmlTextWriterWriteRawLen)(writer_, as_xml("\n"), 1));
    check(LIBXML(xmlTextWriterFlush)(writer_));
}

} // namespace opsift
