# Copies a page, replacing each line that links a style sheet or a script by the file's text.
function inline(tag,    path, line, status) {
    match($0, /[a-z_]+\.(css|js)/)
    path = folder "/" substr($0, RSTART, RLENGTH)
    print "<" tag ">"
    while ((status = (getline line < path)) > 0)
        print line
    if (status < 0) {
        print "cannot read " path > "/dev/stderr"
        exit 1
    }
    print "</" tag ">"
}

/<link rel="stylesheet"/ { inline("style"); next }
/<script src=/ { inline("script"); next }
{ print }
