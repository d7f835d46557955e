# What `cmake --install` puts where, and the Debian package that CPack makes of it.

include(GNUInstallDirs)

set(generated ${PROJECT_BINARY_DIR}/generated)

add_custom_command(TARGET mote POST_BUILD
  COMMAND mote man > ${generated}/mote.1
  COMMAND gzip -9nf ${generated}/mote.1
  COMMAND mote completion > ${generated}/mote.bash
  VERBATIM)

install(TARGETS mote)
install(FILES ${generated}/mote.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/mote.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME mote)
install(FILES tools/blender_import.py DESTINATION ${CMAKE_INSTALL_DATADIR}/mote)
install(FILES README.md ARCHITECTURE.md CHANGELOG.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mote project")
set(CPACK_PACKAGE_DESCRIPTION "A YAML scene describes emitters, forces and obstacles; out come point caches,
metaball volumes and rendered images.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beside the libraries: the movies' encoder, and the font of contact sheets.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ffmpeg, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, blender, slurm-client")
include(CPack)
