// Writes any profile that has addresses as an OProfile session.
#pragma once

#include "libpp/model/profile.h"
#include "libutil++/diagnostics.h"
#include "libutil++/parallel.h"

#include <string>

namespace opsift {

class image_library;

// Of the axes, it keeps tgid, tid and cpu. As with operf, the result is `session_dir`/samples/current,
// and what had that name becomes samples/previous. An older `previous` becomes previous-1, the next
// previous-2, and so on. Nothing changes unless the whole session could be written.
void export_session(const profile& samples, image_library& images, const std::string& session_dir,
                    workers pool, diagnostics& messages);

} // namespace opsift
