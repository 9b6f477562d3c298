# Copies a page, replacing each line that links a style sheet or a script by the file's text.
# The files are in `folder`, but for d3.min.js, which is at `d3`.
function inline(tag,    name, path, line, status) {
    match($0, /[a-z0-9_.]+\.(css|js)/)
    name = substr($0, RSTART, RLENGTH)
    path = name == "d3.min.js" ? d3 : folder "/" name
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
