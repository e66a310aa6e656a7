// Checked output. A regular file appears under its name only once it is whole.
#pragma once

#include "libutil++/files/file.h"
#include "libutil++/files/unfinished.h"
#include "libutil++/parallel.h"
#include "libutil++/text_buffer.h"

#include <functional>
#include <string>
#include <string_view>

namespace opsift {

class output {
public:
    // Standard output.
    output();
    // The same, but the bytes go to `sink`.
    explicit output(std::function<void(std::string_view)> sink);
    // A regular or absent file is written beside `path` and renamed by commit(); through a link, the
    // target is replaced. A device or a FIFO is written in place.
    explicit output(const std::string& path);
    output(const output&) = delete;
    output& operator=(const output&) = delete;

    void write(std::string_view bytes);

    // Renders `chunks` pieces on all threads and writes them in order. Only a few a thread are in memory.
    void write_chunks(workers pool, size_t chunks, const std::function<void(size_t, text_buffer&)>& render);

    // Throws if `path` is the file that this is to replace.
    void protect(const std::string& path) const;

    // Lets nobody read it who cannot read `original`.
    void limit_permissions_to(const std::string& original) const;

    // Writes what is buffered, and gives the file its name.
    void commit();

    bool is_terminal() const;

private:
    std::string create_temporary();
    void send(std::string_view bytes);
    void flush();

    std::string name_;
    std::string final_path_;
    std::optional<unfinished_path> temporary_; // nothing when writing in place
    descriptor owned_;
    int fd_;
    std::function<void(std::string_view)> sink_;
    text_buffer pending_;
};

// Writes a whole file through `output`.
void write_file(const std::string& path, std::string_view bytes);

} // namespace opsift
