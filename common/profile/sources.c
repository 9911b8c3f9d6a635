#include "profile/sources.h"

#include "model/release.h"
#include "profile/causes.h"

/* Of the first library on the stack, or "". */
static const char *library_name(const Process *process, const CallSite *site)
{
    if (!site->depth)
        return "";
    return basename(process_library(process, site_frame(process, site, 0)->library)->path);
}

Source charge_source(const Process *process, Charge charge)
{
    const Account *account = process_account(process, charge.account);
    const CallSite *site = process_site(process, account->site);
    const char *callers[RECORDING_MAX_FRAMES + 1] = {0};
    for (guint at = 0, count = 0; at < site->depth; at++) {
        const Frame *frame = site_frame(process, site, at);
        if (!owner_has_causes(process_library(process, frame->library)->owner))
            continue;
        const char *name = frame_name(process, frame);
        callers[count++] = name ? name : "";
    }
    Evidence evidence = {account->owner, site->call, callers, site->stack_bytes != 0};
    const char *function = responsible_function(&evidence);
    bool is_pinned = account->owner == OWNER_PINNED;
    return (Source){
        .cause = account->site ? cause_of(&evidence) : CAUSE_UNATTRIBUTED,
        .function = *function ? function : text_keep(library_name(process, site)),
        .call = site->call,
        .count = account->site ? ABS((int64_t)charge.added_count) : 0,
        .each_bytes = site->each_bytes,
        .frees = charge.added_bytes < 0 || charge.added_count < 0,
        .amount = {is_pinned ? 0 : charge.added_bytes, is_pinned ? charge.added_bytes : 0},
    };
}

static bool account_is_of(const Account *account, Share owner)
{
    return account->owner == owner.owner &&
           (owner.owner == OWNER_PINNED || g_str_equal(account->name, owner.name));
}

Branch *profile_add_owner(Profile *profile, const Holder *holder, guint at, Share owner)
{
    const Process *process = holder->process;
    Branch *branch = profile_add(profile, share_title(owner), 0);
    g_autoptr(GArray) held = holder_charges_between(holder, 0, at);
    FOR_EACH_IN (const Charge, charge, held) {
        const Account *account = process_account(process, charge->account);
        const CallSite *site = process_site(process, account->site);
        if (!account_is_of(account, owner))
            continue;
        Source source = charge_source(process, *charge);
        if (source.cause == CAUSE_CODE)
            source.function = library_name(process, site);
        branch_add(branch, source);
        branch->total.gpu_bytes += source.amount.gpu_bytes;
        branch->stack_after_bytes = MAX(branch->stack_after_bytes, site->stack_bytes);
    }
    if (owner.owner == OWNER_PINNED)
        branch->total.pinned_bytes = holder_moment(holder, at)->pinned_bytes;
    branch_tidy(branch);
    return branch;
}

Profile *holder_profile(const Holder *holder, guint at)
{
    Profile *profile = profile_new();
    g_autoptr(GArray) shares = holder_shares(holder, at);
    for (guint i = 0; i < shares->len; i++) {
        Owner owner = g_array_index(shares, Share, i).owner;
        if (owner != OWNER_HOST && owner != OWNER_TENSORS)
            profile_add_owner(profile, holder, at, g_array_index(shares, Share, i));
    }
    return profile;
}

bool holder_has_sites(const Holder *holder)
{
    return holder->process->sites->len > 1;
}

const LoadedLibrary *holder_unnamed_library(const Holder *holder)
{
    for (int i = 1; i < (int)holder->process->libraries->len; i++) {
        const LoadedLibrary *library = process_library(holder->process, i);
        if (owner_has_causes(library->owner) && !library_has_names(library))
            return library;
    }
    return NULL;
}

const char *holder_note_on_names(const Holder *holder)
{
    const Process *process = holder->process;
    const LoadedLibrary *library = holder_unnamed_library(holder);
    if (!library)
        return NULL;
    int code = process->members->len > 1 ? process_member(process, 1)->version : 0;
    const char *note =
        text_format("%s's memory has no causes, as %s is not here, has changed or is stripped.",
                    owner_titles[library->owner], library->path);
    if (library->owner != OWNER_NCCL || !code)
        return note;
    return text_format("%s If it was NVIDIA's wheel, `ncclmem fetch %s` brings it, with "
                       "`--cuda 13` for that flavour.",
                       note, version_format(version_from_code(code)));
}
