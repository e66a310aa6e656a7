// The permissions of files that are made from other files.
#pragma once

#include <string>

namespace opsift {

// The permissions of `original`, less what its group's would give to others if `copy` has another group.
unsigned permissions_for_copy(const std::string& copy, const std::string& original);

// Closes the file or folder `copy` to those whom a folder keeps from `original`, unless that holds both.
void hide_like(const std::string& copy, const std::string& original);

// Lets nobody read `copy` who cannot read `original`. It only takes rights away, and none from the owner.
void limit_permissions(const std::string& copy, const std::string& original);

} // namespace opsift
