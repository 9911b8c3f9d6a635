#include "sweep/site/site.h"

/* Counts ranks per GPU. Keys are UUIDs, which the views own. */
static int count_of(GHashTable *counts, const Gpu *gpu)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, gpu->uuid));
}

static int count_one_more(GHashTable *counts, const Gpu *gpu)
{
    int before = count_of(counts, gpu);
    g_hash_table_insert(counts, (char *)gpu->uuid, GINT_TO_POINTER(before + 1));
    return before;
}

/* Ranks with the least choice go first, lest one that sees all take another's only GPU. */
static void assign_gpus(Site *site)
{
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    for (int choice = 1; choice <= MAX_VISIBLE_GPUS; choice++) {
        for (int rank = 0; rank < site->size; rank++) {
            Seat *seat = &site->seats[rank];
            const GpuList *visible = &seat->view.visible;
            if (visible->count != choice)
                continue;
            const Gpu *idlest = &visible->gpus[0];
            for (int i = 1; i < visible->count; i++) {
                if (count_of(users, &visible->gpus[i]) < count_of(users, idlest))
                    idlest = &visible->gpus[i];
            }
            seat->gpu = *idlest;
            count_one_more(users, idlest);
        }
    }
}

/* A case takes the first rank of every GPU before it takes the second of any. */
static void order_seats(Site *site)
{
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    for (int rank = 0; rank < site->size; rank++)
        site->seats[rank].turn = count_one_more(users, &site->seats[rank].gpu);
    site->gpus = (int)g_hash_table_size(users);
    for (int turn = 0, order = 0; order < site->size; turn++) {
        for (int rank = 0; rank < site->size; rank++) {
            if (site->seats[rank].turn == turn)
                site->seats[rank].order = order++;
        }
    }
}

Site *site_new(const View *views, int size)
{
    Site *site = g_new0(Site, 1);
    site->size = size;
    site->seats = g_new0(Seat, size);
    for (int rank = 0; rank < size; rank++)
        site->seats[rank].view = views[rank];
    assign_gpus(site);
    order_seats(site);
    return site;
}

void site_free(Site *site)
{
    if (!site)
        return;
    g_free(site->seats);
    g_free(site);
}

Site *site_part(const Site *site, int first, int ranks)
{
    Site *part = g_new0(Site, 1);
    part->seats = g_new(Seat, ranks);
    for (const Seat *seat = site->seats; seat < site->seats + site->size; seat++) {
        if (seat->order >= first && seat->order < first + ranks)
            part->seats[part->size++] = *seat;
    }
    order_seats(part);
    return part;
}

void site_share_first_gpu(Site *site)
{
    for (int rank = 1; rank < site->size; rank++)
        site->seats[rank].gpu = site->seats[0].gpu;
    order_seats(site);
}

Layout site_layout(const Site *site, int ranks)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_int_hash, g_int_equal);
    Layout layout = {.fewest_hcas = G_MAXINT};
    for (Seat *seat = site->seats; seat < site->seats + site->size; seat++) {
        if (seat->order >= ranks)
            continue;
        layout.nodes += g_hash_table_add(nodes, &seat->view.node);
        layout.most_on_a_gpu = MAX(layout.most_on_a_gpu, seat->turn + 1);
        layout.fewest_hcas = MIN(layout.fewest_hcas, seat->view.hcas);
        layout.most_hcas = MAX(layout.most_hcas, seat->view.hcas);
    }
    return layout;
}

bool seats_share_gpu(const Seat *a, const Seat *b)
{
    return g_str_equal(a->gpu.uuid, b->gpu.uuid);
}

Fabric layout_fabric(const Layout *layout, bool wants_hcas)
{
    bool own_gpus = layout->most_on_a_gpu == 1;
    if (!wants_hcas)
        return own_gpus ? FABRIC_NATIVE : FABRIC_SOCKET;
    if (layout->most_hcas == 0)
        return FABRIC_EMULATED_IB;
    /* Inside one node NCCL would go over NVLink or PCI, and leave the HCAs unused. */
    return own_gpus && layout->nodes > 1 ? FABRIC_NATIVE : FABRIC_IB;
}
