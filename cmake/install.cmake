# `cmake --install`. Nothing goes into /etc, so no install can touch a site's settings.
include(GNUInstallDirs)
set(deploy ${PROJECT_SOURCE_DIR}/deploy)
set(staging "${PROJECT_BINARY_DIR}/staging-\${run}") # Each install has its own.
install(TARGETS earshot)

# These are made while installing: only then is the prefix final, and the program surely built.
install(CODE "
  string(RANDOM run)
  set(program \"${CMAKE_INSTALL_BINDIR}/earshot\")
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
  get_filename_component(program \"\${program}\" ABSOLUTE BASE_DIR \"\${prefix}\")
  set(emulator \"${CMAKE_CROSSCOMPILING_EMULATOR}\")
  set(built \"$<TARGET_FILE:earshot>\")
  set(units \"${deploy}/systemd\")
  set(staging \"${staging}\")")
install(SCRIPT cmake/stage.cmake)
install(DIRECTORY ${staging}/man1 TYPE MAN)
install(DIRECTORY ${staging}/system DESTINATION lib/systemd)
# Under sudo they would be left as root's, in the user's build folder.
install(CODE "file(REMOVE_RECURSE \"${staging}\")")

install(FILES ${deploy}/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME earshot.conf)
install(FILES ${deploy}/completion/earshot.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME earshot)
install(FILES ${deploy}/completion/earshot.zsh
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _earshot)

# In the checkout's layout, so that the manual's links hold.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs proto TYPE DOC)
install(DIRECTORY examples TYPE DOC OPTIONAL PATTERN __pycache__ EXCLUDE)
install(DIRECTORY models TYPE DOC FILES_MATCHING PATTERN *.md)
