/* Saved explanations, in the words of `ncclmem explain`. */
#include "profile/explain/text.h"
#include "report/sections.h"

#define MOST_UNFOLDED 3

void section_explanations(Page *page)
{
    const Explanations *all = page->input.explanations;
    if (!all || !all->len)
        return;
    page_heading(page, "explained", "Explained", "Where the memory went, by cause and function.");
    g_autoptr(GString) text = g_string_new(NULL);
    explanations_write_text(all, text);
    put(page->body,
        "<details class=\"more\"%s><summary>%u case%s</summary>\n"
        "<div class=\"scroll\"><pre>%s</pre></div></details>\n",
        all->len <= MOST_UNFOLDED ? " open" : "", all->len, plural(all->len), text->str);
}
